import { join } from "node:path";
import { test } from "./sshd";
import { expect } from "./ui";

test("an agent goes to the cloud with what was chosen, waits out a cut link, and comes home", async ({
  box,
  page,
  spinney,
  ui,
}) => {
  spinney.write("shop/.gitignore", ".env\ncache/\n");
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Ignore some files");
  const steps = ["write price.go package shop", "write .env KEY=1", "write cache/big 1", "say Done here."];
  const agent = spinney.run("Rate limit checkout", steps);
  await page.goto(spinney.loginLink(agent));
  await ui.button("Move to cloud").click();
  await expect(ui.dialog).toContainText("ssh");
  await page.keyboard.press("Escape");

  spinney.set({ defaultCloud: "box", hosts: { box: box.spec } });
  box.cut();
  await ui.button("Move to cloud").click();
  await expect(ui.dialog).toContainText("1 unstaged or new file");
  await ui.dialog.getByRole("checkbox", { name: "Take .env" }).click();
  await ui.pick("Permissions", "Allow edits", ui.dialog);
  await expect(ui.button("Move to box")).not.toHaveAttribute("aria-disabled");
  await ui.expectAccessible("move-preview");
  await ui.button("Move to box").click();
  const banner = page.getByRole("region", { name: "Move", exact: true });
  await expect(banner).toContainText("It did not move, and is still on this machine");
  await ui.expectAccessible("move-failed");

  box.mend();
  await ui.button("Try again", banner).click();
  await ui.expectToast("It carries on at box");
  await expect(page.getByRole("link", { name: "Runs on box" })).toBeVisible();
  await expect(ui.row("Rate limit checkout").getByRole("img", { name: "On box" })).toBeVisible();
  await expect(ui.button("Permissions: Allow edits")).toBeVisible();
  await expect(ui.button("Promote")).toBeHidden();
  const there = spinney.agent(agent.id).checkouts[0]?.path ?? "";
  expect(there).toContain(box.home);
  expect([spinney.read(join(there, ".env")), spinney.exists(join(there, "cache"))]).toEqual(["KEY=1\n", false]);
  await ui.expectAccessible("move-remote");

  box.cut();
  await expect(page.getByRole("region", { name: "Host", exact: true })).toContainText("box cannot be reached");
  await ui.send("write far.txt far", "say Done there.");
  await expect(page.getByRole("list", { name: "Queued messages" })).toContainText("Not delivered yet");
  await expect(ui.diffs).toContainText("price.go");
  await ui.expectAccessible("move-offline");
  await ui.button("Take over here…").click();
  await ui.expectAccessible("move-take-over");
  await ui.button("Take over here", ui.dialog).click();
  await expect(ui.button("Move to cloud")).toBeVisible();
  await expect(ui.reply("Done here.")).toBeVisible();
  await page.goBack();

  box.mend();
  await expect(ui.reply(/^Done there\.$/)).toBeVisible();
  await ui.button("Move to local").click();
  await expect(ui.dialog.getByRole("region", { name: "Stays on box" })).toBeVisible();
  await ui.button("Move to local", ui.dialog).click();
  await ui.expectToast("It carries on here");
  expect(spinney.read(join(agent.checkouts[0]?.path ?? "", "far.txt"))).toBe("far\n");
});

test("an & in a follow-up moves its agent first, and a move that is called off keeps the text", async ({
  box,
  page,
  spinney,
  ui,
}) => {
  spinney.set({ defaultCloud: "box", hosts: { box: box.spec } });
  const agent = spinney.run("Rate limit checkout", ["say Done here."]);
  await page.goto(spinney.loginLink(agent));
  const banner = page.getByRole("region", { name: "Move", exact: true });
  const followUp = page.getByRole("textbox", { name: "Follow-up" });
  const move = async () => {
    await ui.send("& cwd");
    await expect(ui.button("Move to box")).not.toHaveAttribute("aria-disabled");
    await ui.button("Move to box").click();
  };

  box.stall();
  await move();
  await expect(banner).toContainText("Moving to box");
  await ui.expectAccessible("move-under-way");
  await ui.button("Call it off", banner).click();
  await expect(banner).toBeHidden();
  await expect(followUp).toHaveValue("& cwd");
  await expect(ui.toast("Could not")).toBeHidden();
  expect(spinney.agent(agent.id)).toMatchObject({ host: "local", status: "done", turns: 1, queue: [] });

  box.mend();
  await move();
  await expect(ui.reply(new RegExp(`^${box.home}`))).toBeVisible();
  await expect(followUp).toHaveValue("");
});

test("agents, subagents, steps, candidates and workspaces are started on a host", async ({
  box,
  page,
  spinney,
  ui,
}) => {
  spinney.set({ defaultCloud: "box", hosts: { box: box.spec } });
  const parent = spinney.run("Rework the prices", ["say Ready."]);
  await page.goto(spinney.loginLink());
  const task = page.getByRole("textbox", { name: "Task" });
  await task.fill("& cwd");
  await expect(ui.button("Location: On box")).toBeVisible();
  await ui.expectAccessible("start-on-host");
  await task.press("Enter");
  await expect(ui.reply(box.home)).toBeVisible();

  await ui.row("Rework the prices").click();
  await ui.send("/in-cloud say From afar.");
  await ui.expectToast("for box");
  await expect(page.getByRole("region", { name: "Subagents" })).toContainText(/Done · .*on box/);
  await ui.button("Hosts").click();
  await page.getByRole("checkbox", { name: "box", checked: true }).click();
  await expect.poll(() => spinney.agent(parent.id).subagentHosts).toBeUndefined();
  await page.keyboard.press("Escape");

  await ui.button("Write a plan…").click();
  await ui.dialog.getByRole("textbox", { name: "Task" }).fill("write far.txt far");
  await ui.pick("Host", "box", ui.dialog);
  await ui.expectAccessible("step-on-host");
  await ui.button("Start plan", ui.dialog).click();
  await expect(page.locator("[data-step]").last()).toContainText(/@box.*merged/);
  await ui.expectAccessible("plan-on-host");

  await ui.send("/best-of-n script,script cwd");
  await ui.pick("Host 2", "box", ui.dialog);
  await ui.expectAccessible("candidates-on-host");
  await ui.button("Start 2 agents").click();
  await expect(page.getByRole("table", { name: "Candidates" })).toContainText(box.home);

  await ui.openScreen("Settings");
  await ui.button("Add a workspace…").click();
  await ui.pick("Host", "box", ui.dialog);
  spinney.addRepository("host-box/user/lab");
  await ui.dialog.getByRole("textbox", { name: "Path" }).fill("~/lab");
  await ui.expectAccessible("workspace-on-host");
  await ui.button("Add", ui.dialog).click();
  await expect(ui.dialog).toContainText("On box");
  await ui.button("Trust this folder").click();
  await ui.sidebar
    .page()
    .getByRole("link", { name: /^New agent/ })
    .click();
  await ui.send("cwd");
  await expect(ui.reply(box.home)).toBeVisible();
  await expect(ui.button("Move to local")).toBeHidden();
});
