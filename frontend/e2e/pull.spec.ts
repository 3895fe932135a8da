import type { Agent } from "@sdk";
import { join } from "node:path";
import { test } from "./gitea";
import { expect, type Ui } from "./ui";

// One after another, so that they share one Gitea.
test.describe.configure({ mode: "default" });

function partsOf(ui: Ui) {
  const pane = ui.page.getByRole("region", { name: "Pull request", exact: true });
  const next = pane.getByRole("region", { name: "Next step" });
  const take = (step: string) => ui.button(step, next).and(next.locator(":not([aria-disabled])")).click();
  const show = (tab: string) => ui.page.getByRole("tab", { name: tab }).click();
  return { pane, next, take, show, stages: pane.getByRole("definition") };
}

const price = (amount: number) => `package shop\n\nconst price = ${amount}\n`;
const writePrice = (amount: number) => `write price.go ${JSON.stringify(price(amount))}`;

const workflow = `name: CI
on: pull_request
jobs:
  test:
    runs-on: linux
    steps:
      - run: go test ./...
`;

const failingLog = [
  "::group::Run go test ./...",
  ...Array.from({ length: 6000 }, (_, index) => `\x1b[32mok\x1b[0m   shop/catalogue/part${index}  0.01s`),
  "\x1b[1;31m--- FAIL: TestPriceHasTax\x1b[0m (0.00s)",
  "    price_test.go:12: got \x1b[33m12\x1b[0m, want \x1b[33m14\x1b[0m",
  "::error::Process completed with exit code 1.",
];

test("a change goes from a draft through CI and review to a merge", async ({ gitea, page, spinney, ui }) => {
  spinney.write("shop/.gitea/workflows/ci.yml", workflow);
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Add CI");
  gitea.save();
  const repository = await gitea.publish();
  const reply = "say The price is now `12`, and the change is noted for customers.";
  const agent = spinney.run("Raise the price", [writePrice(12), "write CHANGES.md Prices rise.", reply]);
  const { pane, next, take, show, stages } = partsOf(ui);
  const [title, description] = [pane.getByLabel("Title"), pane.getByRole("textbox", { name: "Description" })];
  await page.goto(spinney.loginLink(agent));
  await show("Pull request");
  await expect(title).toHaveValue("Raise the price");
  await expect(description).toHaveValue(/The price is now `12`/);
  await expect(pane.getByRole("list", { name: "Files to commit" })).toHaveText(/CHANGES\.md.*price\.go/);
  await ui.expectAccessible("pull-form");

  const drafted = await description.inputValue();
  await ui.button("Ask the agent to write it").click();
  await expect(description).not.toHaveValue(drafted);
  await title.fill("Raise the price to 12");
  await description.fill("Costs rose, so the price follows.\n\n- [x] Noted in `CHANGES.md`");
  await pane.getByLabel("Commit message").fill("Charge 12");
  await pane.getByLabel("Base branch").fill("no-such-branch");
  await pane.getByRole("checkbox", { name: "Open as a draft" }).click();
  await take("Open draft pull request");
  await expect(pane.getByRole("alert")).toContainText("no-such-branch");
  await page.reload();
  await expect(title).toHaveValue("Raise the price to 12");
  await pane.getByLabel("Base branch").fill("main");
  await take("Open draft pull request");
  await expect(pane.getByRole("heading", { level: 2 }).first()).toHaveText("Raise the price to 12 #1");
  expect(await repository.pull()).toMatchObject({ draft: true, body: expect.stringContaining("Costs rose") });
  expect(spinney.git("log", "-1", "--format=%s", agent.checkouts[0]?.branch ?? "")).toBe("Charge 12");

  await repository.setStatus("lint", "success", "No findings");
  await repository.finishJob(false, failingLog);
  const onLine = { path: "price.go", new_position: 3, body: "Does this include **tax**? It should be `14` with it." };
  await repository.review("REQUEST_CHANGES", "Nearly there.", [onLine]);
  const log = pane.getByRole("group", { name: /^Log of / });
  await expect(log.getByText("--- FAIL: TestPriceHasTax")).toBeInViewport();
  await expect(log.getByText("--- FAIL: TestPriceHasTax")).toHaveClass(/text-failed/);
  expect(await log.locator("[data-number]").count()).toBeLessThan(100);
  await expect(stages).toHaveText(["Pushed", "1 failed", "Wants changes", "Not ready"]);
  await expect(ui.row("Raise the price").getByRole("img", { name: /#1: draft, CI failed/ })).toBeVisible();
  await ui.expectAccessible("pull-failing");

  await ui.button("Show in the changes").click();
  const thread = ui.diffs.getByRole("article", { name: "Thread on price.go, line 3" });
  await thread.getByRole("textbox", { name: "Reply" }).pressSequentially("Right, ");
  // As when the viewer takes the box off the page. An R must be typed, and not revert the hunk.
  await ui.diffs.focus();
  await page.keyboard.type("reverting to tax.");
  await thread.getByRole("textbox").focus();
  await page.keyboard.press("Control+Enter");
  await expect(thread.getByRole("textbox")).toHaveValue("");
  await expect(thread).toContainText(/reviewer.*include tax.*owner.*Right, reverting to tax\./s);
  await ui.expectAccessible("pull-thread");

  await ui.button("Go to the pull request").click();
  await ui.send(`later ${writePrice(14)}`);
  await expect(ui.conversation.getByRole("group", { name: "Your message" })).toHaveCount(2);
  await expect.poll(() => spinney.agent(agent.id).status).toBe("done");
  await take("Fix CI");
  await take("Push");
  await expect(stages.first()).toHaveText("Pushed");
  await repository.finishJob(true, ["ok"]);
  await repository.commit(agent.checkouts[0]?.branch ?? "", "CHANGES.md", "Prices rise, with tax.\n");
  await take("Pull");
  await expect.poll(() => spinney.read(join(agent.checkouts[0]?.path ?? "", "CHANGES.md"))).toContain("with tax");

  const hostile = `<img src="${gitea.url}/a.png"> ![chart](${gitea.url}/b.png) [run](javascript:alert(1))`;
  await repository.review("APPROVED", hostile);
  const approval = pane.getByRole("article", { name: "Review by reviewer" }).last();
  await expect(approval).toContainText('<img src="');
  await expect(approval.locator("img, [href^=javascript]")).toHaveCount(0);
  await expect(approval.getByRole("link", { name: "Image: chart" })).toBeVisible();
  await pane.getByRole("textbox", { name: "Comment on the pull request" }).fill("Thanks!");
  await ui.button("Post comment").click();
  await expect(pane.getByRole("article", { name: "Comment by owner" })).toContainText("Thanks!");

  await repository.finishJob(true, ["ok"]);
  await take("Mark ready");
  await take("Merge…");
  await ui.dialog.getByRole("radio", { name: "Squash" }).click();
  await ui.expectAccessible("pull-merge");
  await ui.button("Merge", ui.dialog).click();
  await expect(next.getByRole("heading")).toHaveText("Merged");
  expect(await repository.pull()).toMatchObject({ merged: true, title: "Raise the price to 12" });
  const [tip] = await repository.call<{ parents: unknown[] }[]>("GET", "/commits?sha=main&limit=1");
  expect(tip?.parents).toHaveLength(1);
  await ui.expectAccessible("pull-merged");
  await take("Archive agent");
  await ui.expectGroups("Archived · 1");
  await expect(ui.button("View in the browser", next)).toBeVisible();
});

test("each root has its own way out, and a forge's faults are explained", async ({ gitea, page, spinney, ui }) => {
  await gitea.goThroughProxy();
  gitea.save({ signedIn: false });
  for (const name of ["prices", "docs", "notes"]) spinney.addRepository(name);
  const [shop, prices] = [await gitea.publish("shop"), await gitea.publish("prices")];
  spinney.gitIn(".", "init", "--bare", "docs.git");
  const hook = "#!/bin/sh\necho 'To review it, visit https://code.example.com/docs/new'\n";
  spinney.write("docs.git/hooks/post-receive", hook, 0o755);
  spinney.gitIn("docs", "remote", "add", "origin", join(spinney.dir, "docs.git"));
  const roots = ["shop", "prices", "docs", "notes"];
  const agent = spinney.run(
    "Rename the shop",
    roots.map((root) => `write ../${root}/NAME Corner shop`),
    roots,
  );
  const { pane, next, take, show } = partsOf(ui);
  const choose = (root: string) => pane.getByRole("radio", { name: root }).click();
  await page.goto(spinney.loginLink(agent));
  await show("Pull request");

  await take("Sign in");
  await ui.dialog.getByLabel(/^Token/).fill(gitea.token);
  await page.keyboard.press("Enter");
  await choose("prices");
  await pane.getByLabel("Title").fill("Rename the price list");
  await take("Open 2 pull requests");
  await expect(pane.getByRole("radio")).toHaveText([/^shop #1/, /^prices #1/, /^docs/, /^notes/]);
  await expect
    .poll(() => shop.pull())
    .toMatchObject({ title: "Rename the shop", body: expect.stringContaining(prices.name) });
  await expect
    .poll(() => prices.pull())
    .toMatchObject({ title: "Rename the price list", body: expect.stringContaining(shop.name) });
  await choose("notes");
  await expect(pane.getByRole("heading", { name: "No remote" })).toBeVisible();
  await choose("docs");
  await take("Push");
  await expect(pane).toContainText("https://code.example.com/docs/new");
  await expect(ui.button("Open git’s link", next)).toBeVisible();
  expect(spinney.gitIn("docs.git", "show", `${agent.checkouts[2]?.branch ?? ""}:NAME`)).toBe("Corner shop");
  await ui.expectAccessible("pull-roots");

  await choose("shop");
  await take("Merge…");
  await shop.commit(agent.checkouts[0]?.branch ?? "", "NAME", "Another shop\n");
  await expect(ui.dialog).toContainText("The branch has a new commit");
  await expect(ui.button("Merge", ui.dialog)).toBeDisabled();
  await ui.button("Cancel", ui.dialog).click();

  const fault = pane.getByRole("status").filter({ hasText: "last reading" });
  gitea.proxy.fault = "offline";
  await ui.button("Refresh", pane).click();
  await expect(fault).toContainText(new URL(gitea.url).host);
  await expect(pane.getByRole("heading", { level: 2 }).first()).toHaveText("Rename the shop #1");
  await ui.expectAccessible("pull-offline");
  gitea.proxy.fault = undefined;
  await ui.button("Refresh", pane).click();
  await expect(fault).toBeHidden();
  gitea.proxy.fault = "rate limit";
  await ui.button("Refresh", pane).click();
  await expect(fault).toContainText("The limit lifts");

  // Beside the conversation, in a wide tile and in the narrowest window, every tab is within the strip.
  const tabs = page.getByRole("tablist", { name: "Panes" });
  for (const width of [1440, 1024, 930, 900, 640, 520]) {
    await page.setViewportSize({ width, height: 700 });
    await expect.poll(() => tabs.evaluate((list) => list.scrollWidth - list.clientWidth), `at ${width}`).toBe(0);
  }
});

test("autopilot on a host asks for the token, fixes CI and stops at its limit", async ({
  box,
  gitea,
  page,
  spinney,
  ui,
}) => {
  gitea.save({ settings: { hosts: { box: box.spec } } });
  const repository = await gitea.publish();
  const flags = ["--json", "--trust", "--detach", "--permissions=auto", "--host=box", "--title=Raise the price"];
  const agent = JSON.parse(spinney.cli("run", ...flags, `${writePrice(12)}\nlater ${writePrice(14)}`)) as Agent;
  spinney.cli("wait", agent.id);
  const { pane, take, show } = partsOf(ui);
  const banner = page.getByRole("region", { name: "Autopilot" });
  await page.goto(spinney.loginLink(agent));
  await show("Pull request");
  await pane.getByLabel("Title").fill("Raise the price to 12");

  await ui.send("/autopilot Keep the price whole");
  await expect(ui.dialog.getByRole("textbox", { name: /instructions/ })).toHaveValue("Keep the price whole");
  await ui.dialog.getByLabel("Rounds").fill("1");
  await ui.expectAccessible("autopilot-start");
  await ui.button("Send the token to box").click();
  await ui.button("Send to box").click();
  await expect(banner).toContainText("0 of 1 round");
  await expect(page.getByRole("textbox", { name: "Follow-up" })).toHaveValue("");
  const { title, head } = await repository.pull();
  expect(title).toBe("Raise the price to 12");

  await repository.setStatus("test", "failure", "The price lacks tax");
  const round = ui.conversation.getByRole("group", { name: "Autopilot, round 1 of 1" });
  await round.getByRole("button").click();
  await expect(round).toContainText("The price lacks tax");
  await expect(round).toContainText("Keep the price whole");
  await expect.poll(async () => (await repository.pull()).head.sha).not.toBe(head.sha);
  await repository.setStatus("test", "failure", "The price is odd");
  await expect(banner.getByRole("heading")).toHaveText("Autopilot stopped");
  await expect(ui.button("Fix CI", pane)).toBeVisible();
  await ui.expectAccessible("autopilot-stopped");

  await repository.setStatus("test", "pending");
  await ui.button("Start again…").click();
  await ui.button("Start autopilot").click();
  await ui.button("Stop autopilot").click();
  await expect(banner).toBeHidden();
  expect(spinney.agent(agent.id).autopilot?.state).toBe("stopped");

  await pane.getByRole("checkbox", { name: "Open a PR when finished" }).click();
  await pane.getByRole("checkbox", { name: "Let the agent open a PR itself" }).click();
  await expect.poll(() => spinney.agent(agent.id).pullRequestPolicy).toEqual({ whenFinished: true, tool: true });
  await ui.act("Do not open a PR when finished");
  await expect(pane.getByRole("checkbox", { name: "Open a PR when finished" })).not.toBeChecked();

  await repository.commit("main", "price.go", price(9));
  await take("Resolve conflict");
  await expect(ui.conversation.getByRole("group", { name: "Your message" }).last()).toContainText("price.go");
});
