import type { Check } from "@sdk";
import { expect, test } from "vitest";
import { checkOutcome, checksLine } from "./checks";

function check(state: Check["state"], more: Partial<Check> = {}): Check {
  return { id: "a", name: "test", root: "/shop", command: "go test", tree: "t", passed: false, state, ...more };
}

test("a line gives the most pressing state, and never a pass for earlier files", () => {
  const [passed, failed] = [check("passed"), check("failed")];
  expect(checksLine([])).toBeUndefined();
  expect(checksLine([passed, passed])).toBe("checks pass");
  expect(checksLine([passed, check("passed", { stale: true })])).toBe("checks stale");
  expect(checksLine([check("failed", { stale: true })])).toBe("checks stale");
  expect(checksLine([passed, failed, check("unapproved")])).toBe("test failed");
  expect(checksLine([failed, check("timed_out")])).toBe("2 checks failed");
  expect(checksLine([failed, check("queued")])).toBe("checks queued");
  expect(checksLine([passed, check("unapproved")])).toBe("checks need approval");
  expect(checksLine([passed, check("stopped")])).toBe("checks not run");
});

test("an outcome gives the time or the exit code", () => {
  expect(checkOutcome(check("passed", { durationMs: 14_000 }))).toBe("Pass, 14s");
  expect(checkOutcome(check("failed", { exitCode: 1 }))).toBe("Fail, exit 1");
  expect(checkOutcome(check("failed"))).toBe("Fail");
  expect(checkOutcome(check("passed", { stale: true }))).toBe("Stale, had passed");
  expect(checkOutcome(check("stopped", { id: "" }))).toBe("Not run");
});
