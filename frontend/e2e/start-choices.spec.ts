import { join } from "node:path";
import { expect, test } from "./ui";

test("a worktree starts from a chosen branch, with a name, the user's changes and no setup", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.cli("trust");
  spinney.git("switch", "-qc", "release/next");
  spinney.write("shop/.cursor/worktrees.json", JSON.stringify({ "setup-worktree": ["exit 1"] }));
  spinney.write("shop/next.txt", "Next\n");
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Prepare the release");
  spinney.git("switch", "-q", "main");
  spinney.write("shop/mine.txt", "Mine\n");
  spinney.write("shop/README.md", "# My shop\n");
  await page.goto(spinney.loginLink());

  await ui.button("Base: From main").click();
  await page.keyboard.type("no-such-branch\n");
  await ui.send("say Never");
  await expect(page.getByRole("alert")).toContainText('no branch or commit "no-such-branch"');
  await ui.button(/^Base:/).press("Enter");
  await expect(page.getByRole("option")).toHaveText([/^main/, "release/next"]);
  await ui.expectAccessible("base");
  await page.keyboard.type("NEXT\n");
  await expect(ui.button("Base: From release/next")).toBeFocused();
  await expect(page.getByRole("alert")).toBeHidden();

  await page.getByLabel("Include my uncommitted changes (2 files)").check();
  await ui.button("Worktree: Options").click();
  await page.getByLabel("Skip setup").check();
  await page.getByRole("textbox", { name: "Name" }).fill("tidy");
  await ui.expectAccessible("options");
  await page.keyboard.press("Enter");
  await ui.send("say Started");
  await expect(ui.reply("Started")).toBeVisible();
  expect(spinney.read("home/worktrees/shop/tidy/next.txt")).toBe("Next\n");
  expect(spinney.read("home/worktrees/shop/tidy/mine.txt")).toBe("Mine\n");
  expect(spinney.read("shop/mine.txt")).toBe("Mine\n");
  await ui.button("Works in spinney/tidy · shop").click();
  await expect(ui.dialog).toContainText(/release\/next at \w{8}, with your uncommitted changes/);
  await expect(ui.dialog).toContainText(/\d+ to \d+ \(SPINNEY_PORT\)/);
  await ui.expectAccessible("whereabouts");

  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: /^New agent/ }).click();
  await expect(ui.button("Base: From main")).toBeVisible();
  await expect(ui.button("Worktree: Options")).toBeVisible();
  await expect(page.getByLabel("Include my uncommitted changes")).not.toBeChecked();
});

test("a branch that is behind offers the fetched commit, and an unreachable remote holds nothing up", async ({
  page,
  spinney,
  ui,
}) => {
  const remote = join(spinney.dir, "remote.git");
  spinney.write("shop/newer.txt", "Newer\n");
  spinney.git("add", ".");
  spinney.git("commit", "-m", "Add what is newer");
  spinney.git("clone", "-q", "--bare", ".", remote);
  spinney.git("reset", "--hard", "HEAD~");
  spinney.git("remote", "add", "origin", remote);
  spinney.git("update-ref", "refs/remotes/origin/main", "HEAD");
  spinney.git("branch", "--set-upstream-to", "origin/main");
  spinney.cli("trust");
  await page.goto(spinney.loginLink());

  await page.getByLabel("Task").fill("say Fresh");
  await expect(page.getByRole("main")).toContainText("The latest origin/main is 1 commit ahead of main.");
  await ui.expectAccessible("behind");
  await ui.button("Start from it").click();
  await expect(ui.button("Base: From latest origin/main")).toBeVisible();
  await ui.button("Start agent").click();
  await expect(ui.reply("Fresh")).toBeVisible();
  expect(spinney.git("show", "spinney/say-fresh:newer.txt")).toBe("Newer");

  spinney.git("remote", "set-url", "origin", join(spinney.dir, "gone.git"));
  await page.getByRole("link", { name: /^New agent/ }).click();
  await ui.button("Base: From main").click();
  await expect(ui.dialog).toContainText("Could not fetch origin/main");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(ui.button("Start from it")).toBeHidden();

  // The agent is made, but a reload comes before the answer. Trying again makes no second one.
  let made = false;
  await page.route("**/v1/agents", async (route) => {
    if (made || route.request().method() !== "POST") await route.continue();
    else made = (await route.fetch()).ok();
  });
  await ui.send("say Offline");
  await expect.poll(() => made).toBe(true);
  await page.reload();
  await ui.button("Try again").click();
  await ui.button("Open", ui.toast("Started “say Offline”")).click();
  await expect(ui.reply("Offline")).toBeVisible();
  await expect(ui.row("say Offline")).toHaveCount(1);
});
