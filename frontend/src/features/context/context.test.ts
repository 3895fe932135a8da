import { anAgent } from "@/state/samples";
import type { Capabilities } from "@sdk";
import { expect, test } from "vitest";
import { describeFullness, describeUse, suggestsSplitting } from "./context";

const context = (used: number, size: number, compactions = 0) => ({ used, size, compactions });

test("a figure that was not reported is unknown, and never zero", () => {
  expect([context(0, 0), context(0, 200_000), context(900, 0)].map(describeFullness)).toEqual(Array(3).fill("Unknown"));
  expect(describeUse(anAgent({ context: context(12_400, 0) }))).toBe("12.4K tokens. The model's limit is not known.");
  expect(describeUse(anAgent())).toContain("not reported it yet");
  expect(describeUse(anAgent({ capabilities: { context: false } as Capabilities }))).toContain("does not report");
});

test("the share is never shown as empty or as more than full", () => {
  expect([10, 124_000, 250_000].map((used) => describeFullness(context(used, 200_000)))).toEqual([
    "<1% full",
    "62% full",
    "100% full",
  ]);
});

test("one compaction is no reason to split the work", () => {
  expect([1, 2].map((times) => suggestsSplitting(context(1, 2, times)))).toEqual([false, true]);
});
