import type { Spinney } from "./spinney";
import { expect, test } from "./ui";

function commitSetup(spinney: Spinney, setup: string[] | string): void {
  spinney.write("shop/.cursor/worktrees.json", JSON.stringify({ "setup-worktree": setup }));
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Add a setup");
}

test("setup is approved, shows its output live, names the step that fails, and is retried", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.cli("trust");
  spinney.write("shop/.gitignore", ".env\n");
  spinney.write("shop/.worktreeinclude", ".env\n");
  spinney.write("shop/.env", "MODE=test\n");
  const steps = [
    "seq 5000",
    "echo Installing; until test -e $ROOT_WORKTREE_PATH/../gates/installed; do sleep 0.05; done",
    "test -e $ROOT_WORKTREE_PATH/../gates/mended",
  ];
  commitSetup(spinney, steps);
  await page.goto(spinney.loginLink());
  await ui.send("say Ready");
  const panel = page.getByRole("region", { name: "Worktree setup" });
  await expect(panel.getByRole("listitem")).toHaveText(steps);
  await expect(panel).toContainText("Copied 1 ignored file");
  await ui.expectGroups("Needs you · 1");
  await ui.expectAccessible("setup-approval");

  await ui.button("Approve and run").click();
  const output = panel.getByRole("group", { name: "Output" });
  await expect(panel.getByRole("status")).toHaveText("Step 2 of 3");
  await expect(output).toHaveText(/5000\s.*\sInstalling$/);
  await expect(output).not.toHaveText(/^1\s+2\s+3\s/);
  await ui.expectAccessible("setup-running");

  spinney.open("installed");
  await expect(panel.getByRole("status")).toHaveText("Step 3 of 3 failed");
  await expect(panel.getByRole("listitem").last().getByRole("img")).toHaveAccessibleName("Failed");
  await ui.expectAccessible("setup-failed");
  await ui.button(/^Load the whole output/).click();
  await expect(output).toContainText("1 2 3 4 5");

  spinney.open("mended");
  await ui.button("Retry").click();
  await expect(ui.reply("Ready")).toBeVisible();
  await expect(panel).toBeHidden();
  await ui.button("Worktree ready, 3 setup steps ran, 1 file copied").click();
  await expect(ui.conversation.getByRole("img", { name: "Succeeded" })).toHaveCount(3);
  await ui.expectAccessible("setup-done");
});

test("a script is shown whole before it runs, and can be skipped, or passed over when it fails", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.cli("trust");
  const script = "#!/bin/sh\necho ran >>$ROOT_WORKTREE_PATH/../runs\nexit 3";
  spinney.write("runs", "");
  spinney.write("shop/.cursor/setup.sh", script, 0o755);
  commitSetup(spinney, "setup.sh");
  await page.goto(spinney.loginLink());
  await ui.send("say First");
  await expect(page.getByRole("group", { name: "Script" })).toHaveText(script);
  await ui.button("Skip setup").click();
  await expect(ui.reply("First")).toBeVisible();
  await expect(ui.button("Worktree setup skipped")).toBeVisible();
  expect(spinney.read("runs")).toBe("");

  await page.keyboard.press("ControlOrMeta+n");
  await expect(page.getByLabel("Task")).toBeFocused();
  await ui.send("say Second");
  await ui.button("Approve and run").click();
  await ui.button("Continue anyway").click();
  await expect(ui.reply("Second")).toBeVisible();
  await expect(ui.button("Continued after setup step 1 failed")).toBeVisible();
  expect(spinney.read("runs")).toBe("ran\n");
});

test("each root's setup is named and approved by itself, with its teardown in sight", async ({ page, spinney, ui }) => {
  const conductor = { scripts: { setup: "echo Library", archive: "echo Goodbye" } };
  const lib = spinney.addRepository("lib");
  spinney.cli("trust", spinney.repo, lib);
  commitSetup(spinney, ["echo Shop"]);
  spinney.write("lib/conductor.json", JSON.stringify(conductor));
  await page.goto(spinney.loginLink());
  await ui.send("say Ready");
  const panel = page.getByRole("region", { name: "Worktree setup" });
  await expect(panel.getByRole("listitem")).toHaveText("echo Shop");
  await ui.button("Approve and run").click();
  await expect(panel.getByRole("group", { name: "Teardown" })).toHaveText("echo Goodbye");
  await ui.button("Approve and run").dispatchEvent("click", { detail: 2 }); // the rest of a double click
  await ui.expectAccessible("setup-roots");
  await expect(panel.getByRole("status")).toHaveText("Needs your approval");
  await ui.button("Approve and run").click();
  await expect(ui.button(/^Worktree ready/)).toHaveText([/shop$/, /lib$/]);
  await expect(ui.reply("Ready")).toBeVisible();
});
