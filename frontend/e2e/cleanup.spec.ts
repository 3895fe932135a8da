import { rmSync } from "node:fs";
import { expect, test } from "./ui";

test("a worktree is discarded, brought back by Undo, and discardable when it is broken", async ({
  page,
  spinney,
  ui,
}) => {
  const agent = spinney.run("Add tax", [
    "write tax.go package shop",
    "write .gitignore .env",
    "write .env KEY=made-up",
  ]);
  const worktree = agent.checkouts[0]?.path ?? "";
  const before = spinney.state(worktree);
  await page.goto(spinney.loginLink(agent));
  await ui.act("Discard worktree");
  await expect(ui.changes).toContainText("The changes are saved");
  await expect(ui.row("Add tax")).toContainText("Discarded");
  expect(spinney.exists(worktree)).toBe(false);
  await ui.expectAccessible("discarded");
  await ui.button("Undo", ui.toast("Discarded")).click();
  await expect(ui.diffs).toContainText("tax.go");
  expect(spinney.state(worktree)).toEqual(before);

  rmSync(worktree, { recursive: true });
  await page.reload();
  await expect(ui.changes).toContainText("needs repair");
  await ui.expectAccessible("needs-repair");
  await ui.button("Discard worktree", ui.changes).click();
  await expect(ui.row("Add tax")).toContainText("Discarded");
  await ui.act("Restore worktree");
  await expect(ui.diffs).toContainText("tax.go");
});

test("settings state the retention, show disk use, and clean up", async ({ page, spinney, ui }) => {
  const large = spinney.run("Large", ["write .gitignore *.bin", "huge-write cache.bin 3000000"]);
  const applied = spinney.run("Applied", ["write a.txt A"]);
  spinney.run("Unreviewed", ["write b.txt B"]);
  spinney.cli("apply", applied.id);
  await page.goto(spinney.loginLink());
  await ui.openSettings("Storage");
  const cleanup = page.getByRole("region", { name: "Cleanup" });
  await expect(cleanup.getByRole("listitem")).toHaveText([/25 worktrees/, /Every 6 hours/, /7 days/, /30 days/]);
  const worktrees = page.getByRole("list", { name: "Largest worktrees" }).getByRole("listitem");
  const trash = page.getByRole("list", { name: "In the trash" }).getByRole("listitem");
  await expect(worktrees).toHaveCount(3);
  await expect(worktrees.first()).toHaveText(/^Large2.9 MiB/);
  await ui.button("Clean up now").click();
  await expect(cleanup.getByRole("status")).toHaveText("There was nothing to clean up.");

  await ui.button("Discard", worktrees.first()).click();
  await expect(trash).toHaveText([/^LargeKept until.*2.9 MiB/]);
  await ui.expectToast("Discarded");
  expect(spinney.exists(large.checkouts[0]?.path ?? "")).toBe(false);

  spinney.set({ worktreeMaxCount: 1 });
  await expect(cleanup).toContainText("1 worktree");
  await ui.button("Clean up now").click();
  await expect(worktrees).toHaveText([/^Unreviewed/]);
  await expect(cleanup.getByRole("status")).toContainText("“Applied”");
  await trash.last().scrollIntoViewIfNeeded();
  await ui.expectAccessible("cleanup");

  await ui.button("Empty the trash…").click();
  await ui.expectAccessible("empty-trash");
  await ui.button(/^Delete .* for good$/).click();
  await expect(trash).toHaveCount(0);
  await expect(page.getByRole("list", { name: "By kind" })).toContainText("Trash 0 KiB");
});

test("an operation past its retention says so, and offers no Undo", async ({ page, spinney, ui }) => {
  spinney.cli("apply", spinney.run("Add tax", ["write tax.go package shop"]).id);
  await page.goto(spinney.loginLink());
  await ui.openScreen("Activity and undo");
  await expect(ui.button("Undo", ui.operations)).toBeVisible();
  spinney.set({ snapshotRetentionDays: 0.000001 });
  await expect(async () => {
    spinney.cli("gc");
    await expect(ui.operations).toContainText("past its retention", { timeout: 1000 });
  }).toPass();
  await expect(ui.button("Undo", ui.operations)).toBeHidden();
});
