import { anAgent } from "@/state/samples";
import type { Agent, Result } from "@sdk";
import { expect, test } from "vitest";
import { describePausedEnding, describeResult, offersContinue } from "./result";

test("an unknown figure stays unknown, and zero is a figure", () => {
  expect(describeResult({ status: "done", durationMs: 134_000, costUsd: 0.31 })).toBe("2m 14s · $0.31");
  expect(describeResult({ status: "done", durationMs: 2_000, costUsd: 0 })).toBe("2s · $0.00");
  expect(describeResult({ status: "done", durationMs: 2_000 })).toBe("2s · cost not reported");
  expect(describeResult({ status: "interrupted" })).toBe("Interrupted");
});

test("a turn that a budget ended is paused, and has not failed", () => {
  const result: Result = { status: "stopped", error: { code: "over_budget", message: "" } };
  expect(describeResult(result)).toBe("Paused");
  expect(describePausedEnding(result)).toContain("budget");
  expect(describePausedEnding({ status: "failed", error: { code: "harness_failed", message: "" } })).toBeUndefined();
});

test("only the last turn offers to continue, and not while a pause has its own ways on", () => {
  const offers = (fields: Partial<Agent>) => offersContinue(anAgent(fields), 1, { status: "stopped" });
  expect(offers({ status: "stopped" })).toBe(true);
  expect(offers({ status: "stopped", turns: 2 })).toBe(false);
  expect(offers({ status: "stopped", rewoundTurns: [1] })).toBe(false);
  expect(offers({ status: "needs_you" })).toBe(false);
  expect(offers({ status: "needs_you", pause: { reason: "budget" } })).toBe(false);
});
