import { someSettings } from "@/state/samples";
import { expect, test } from "vitest";
import { cleanupRules, describeCleanup } from "./wording";

test("the settings are stated in words, fractions and zero too", () => {
  const rules = cleanupRules(
    someSettings({ worktreeMaxCount: 1, worktreeCleanupIntervalHours: 0.5, trashRetentionDays: 0 }),
  );
  expect(rules.map(({ value }) => value)).toEqual([
    "1 worktree",
    "Every 30 minutes",
    "Until the next cleanup",
    "30 days",
  ]);
});

test("a cleanup reports only what it did", () => {
  const nothing = { discarded: [], branches: [], trashEmptied: 0, snapshotsExpired: 0 };
  const describe = (did: object) => describeCleanup({ ...nothing, ...did }, (id) => id.toUpperCase());
  expect(describe({})).toEqual(["There was nothing to clean up."]);
  expect(describe({ discarded: ["a", "b"], branches: ["spinney/a"] })).toEqual([
    "Saved and removed the worktrees of 2 agents: “A”, “B”.",
    "Pruned 1 merged branch: spinney/a.",
  ]);
});
