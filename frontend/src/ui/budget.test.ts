import type { Capabilities } from "@sdk";
import { expect, test } from "vitest";
import { amountText, describeBudget, describeUnpriced, parseAmount, raiseBudget, spentOf } from "./budget";

const unpriced = { tokensPerUsd: 200_000, minutesPerUsd: 5 };
const usage = { inputTokens: 300_000, outputTokens: 100_000, turns: 3, seconds: 900 };

test("amounts are read as people type them", () => {
  expect(parseAmount("usd", " $ 2.50 ")).toEqual({ amount: 2.5 });
  expect(parseAmount("usd", ".5")).toEqual({ amount: 0.5 });
  expect(parseAmount("tokens", "1.1M")).toEqual({ amount: 1_100_000 });
  expect(parseAmount("tokens", "500k")).toEqual({ amount: 500_000 });
  expect(parseAmount("turns", " ")).toEqual({});
  for (const amount of [0.005, 1234.5, 2_000_000]) expect(parseAmount("usd", amountText(amount))).toEqual({ amount });
});

test("what could be misread is refused, and never becomes no limit", () => {
  for (const text of ["0", "2,5", "-1", "1e3", "five", "$", "5k", "9".repeat(400)]) {
    expect(parseAmount("usd", text), text).toEqual({ problem: expect.any(String) as string });
  }
  expect(parseAmount("minutes", "5m").problem).toContain("such as 45");
  expect(parseAmount("turns", "1.5").problem).toContain("whole");
});

test("work with no reported cost still counts towards the dollars", () => {
  const mixed = { ...usage, costUsd: 1, unpricedTokens: 400_000, unpricedSeconds: 600 };
  expect(spentOf(mixed, unpriced)).toEqual({ usd: 5, tokens: 400_000, turns: 3, minutes: 15 });
});

test("a raise leaves room in every part that is used up, and touches no other", () => {
  const spent = { usd: 0.97, tokens: 10, turns: 3, minutes: 31 };
  const raised = raiseBudget({ usd: 0.1, tokens: 500, turns: 3, minutes: 30 }, spent);
  expect(raised).toEqual({ usd: 1.1, tokens: 500, turns: 6, minutes: 60 });
  expect(describeBudget(raised)).toBe("$1.10, 500 tokens, 6 turns and 60 minutes");
});

test("a harness without costs is told apart from one without tokens too", () => {
  const can = (cost: boolean, tokens: boolean) => ({ cost, tokens }) as Capabilities;
  expect(describeUnpriced(unpriced, can(true, true), usage)).toBeUndefined();
  expect(describeUnpriced(unpriced, can(false, true))).toContain("200K tokens as $1");
  expect(describeUnpriced(unpriced, can(false, false))).toContain("5 minutes of work as $1");
  expect(describeUnpriced(unpriced, can(true, true), { ...usage, unpricedTokens: 1 })).toContain("Where no cost");
  expect(describeUnpriced(unpriced, can(false, false), { ...usage, costUsd: 1 })).toContain("Where no cost");
  expect(describeUnpriced(unpriced, undefined)).toContain("Where no cost");
});
