import { aUsage, someSettings } from "@/state/samples";
import type { Budget, Usage } from "@sdk";
import { expect, test } from "vitest";
import { describeToday } from "./today";

test.each<[Partial<Usage>, Budget, string | undefined, boolean | undefined]>([
  [{}, {}, undefined, undefined],
  [{ turns: 1, costUsd: 4.12 }, {}, "$4.12 today", false],
  [{ turns: 1, unpricedSeconds: 60 }, {}, "Cost unknown", false],
  [{}, { usd: 20, turns: 10 }, "$0.00 of $20.00", false],
  [{ turns: 9, costUsd: 4 }, { usd: 20, turns: 10 }, "9 of 10 turns", true],
  [{ turns: 1, costUsd: 4, unpricedTokens: 200_000 }, { usd: 5 }, "≈ $5.00 of $5.00", true],
])("%o against %o is %s", (usage, dailyBudget, text, low) => {
  const today = describeToday(aUsage(usage), someSettings({ dailyBudget }));
  expect([today?.text, today?.low]).toEqual([text, low]);
});
