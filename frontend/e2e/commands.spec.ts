import { join } from "node:path";
import { expect, test } from "./ui";

test("slash commands complete, start in a worktree, apply and discard; other slashes go to the harness", async ({
  page,
  spinney,
  ui,
}) => {
  spinney.cli("trust");
  await page.goto(spinney.loginLink());
  await ui.pick("Location", "Main checkout");
  await ui.send("/apply-worktree");
  await expect(page.getByRole("alert")).toContainText("Open that agent");
  const task = page.getByLabel("Task");
  await task.fill("/w");
  await task.press("Tab");
  await expect(ui.button("Location: New worktree")).toBeVisible();
  await page.keyboard.type("write new.txt New\n");
  await expect(ui.diffs).toContainText("new.txt");
  expect(spinney.git("status", "--porcelain")).toBe("");

  await ui.send("/compact  all of it");
  await expect(ui.reply("You said: /compact all of it")).toBeVisible();
  const box = page.getByLabel("Follow-up");
  await box.fill("/");
  await expect(page.getByRole("option")).toHaveText([
    /^\/apply-worktree/,
    /^\/delete-worktree/,
    /^\/btw/,
    /^\/multitask/,
    /^\/best-of-n/,
    /^\/in-cloud/,
    /^\/autopilot/,
  ]);
  await ui.expectAccessible("commands");
  await box.press("Escape");
  await expect(page.getByRole("listbox")).toBeHidden();
  await box.pressSequentially("ap");
  await page.getByRole("option").click();
  await box.press("Enter");
  await expect(ui.toasts).toContainText("Applied 1 file");
  expect(spinney.read("shop/new.txt")).toBe("New\n");
  await ui.button("Undo", ui.toasts).click();
  await expect.poll(() => spinney.git("status", "--porcelain")).toBe("");

  await box.fill("/");
  await box.press("ArrowDown");
  await box.press("Enter");
  await expect(box).toHaveValue("/delete-worktree ");
  await box.press("Enter");
  const card = page.getByRole("region", { name: "Discarded" });
  await expect(card).toContainText(/Ignored files stay in the trash until .*\d{4}/);
  expect(spinney.git("worktree", "list").split("\n")).toHaveLength(1);
  await page.reload();
  await expect(card).toContainText("You discarded this agent's worktree");
  await ui.expectAccessible("restore-card");
  await ui.button("Restore", card).click();
  await expect(box).toHaveValue("");
  await expect(ui.diffs).toContainText("new.txt");
});

test("an agent moves out of the main checkout by its button and by /worktree, with Undo", async ({
  page,
  spinney,
  ui,
}) => {
  const inMain = () => spinney.exists("shop/here.txt");
  spinney.cli("trust");
  await page.goto(spinney.loginLink());
  await ui.pick("Location", "Main checkout");
  await ui.send("write here.txt Here");
  await expect(ui.button("Changes in turn 1")).toBeVisible();
  await ui.expectAccessible("main-checkout");

  await ui.button("Move to a worktree", page.locator("header")).click();
  await expect(ui.button(/^Works in spinney\//)).toBeVisible();
  await expect(ui.diffs).toContainText("here.txt");
  expect(inMain()).toBe(false);
  await ui.expectAccessible("moved");
  await page.setViewportSize({ width: 1024, height: 700 });
  await ui.button("Undo", ui.toasts).click();
  await expect(ui.button("Works in main · shop")).toBeVisible();
  expect(inMain()).toBe(true);
  await expect(ui.button("Agent actions")).toBeInViewport({ ratio: 1 });
  await ui.expectAccessible("main-checkout-small");

  await ui.send("/worktree write there.txt There");
  await expect(ui.button("Changes in turn 2")).toBeVisible();
  await expect(ui.button("Move to a worktree")).toHaveCount(0);
  await expect(ui.conversation.getByRole("group", { name: "Your message" }).last()).toHaveText("write there.txt There");
  await expect(ui.diffs).toContainText("there.txt");
  expect(spinney.git("status", "--porcelain")).toBe("");
});

test("opening an agent that cleanup discarded restores its worktree", async ({ page, spinney, ui }) => {
  const old = spinney.run("Old", ["write old.txt Old"]);
  spinney.run("New", ["write new.txt New"]);
  spinney.set({ worktreeMaxCount: 1 });
  const file = join(old.checkouts[0]?.path ?? "", "old.txt");
  await expect(() => {
    spinney.cli("gc");
    expect(spinney.exists(file)).toBe(false);
  }).toPass();

  await page.goto(spinney.loginLink(old));
  await expect(ui.toasts).toContainText("Restored");
  await expect(page.getByLabel("Follow-up")).toBeVisible();
  expect(spinney.exists(file)).toBe(true);
});
