import { expect, test } from "vitest";
import { describeResult } from "./result";

test("an unknown figure stays unknown, and zero is a figure", () => {
  expect(describeResult({ status: "done", durationMs: 134_000, costUsd: 0.31 })).toBe("2m 14s · $0.31");
  expect(describeResult({ status: "done", durationMs: 2_000, costUsd: 0 })).toBe("2s · $0.00");
  expect(describeResult({ status: "done", durationMs: 2_000 })).toBe("2s · cost not reported");
  expect(describeResult({ status: "interrupted" })).toBe("Interrupted");
});
