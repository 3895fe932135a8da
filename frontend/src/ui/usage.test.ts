import type { Usage } from "@sdk";
import { expect, test } from "vitest";
import { describeCost } from "./usage";

test.each<[Partial<Usage>, string]>([
  [{}, "$0.00"],
  [{ turns: 1, costUsd: 0 }, "$0.00"],
  [{ turns: 1, costUsd: 1.84 }, "$1.84"],
  [{ turns: 2, costUsd: 1.84, unpricedTokens: 10 }, "$1.84+"],
  [{ turns: 2, costUsd: 1.84, unpricedSeconds: 3 }, "$1.84+"],
  [{ turns: 1 }, "Unknown"],
  [{ inputTokens: 10, unpricedTokens: 10 }, "Unknown"],
])("%o costs %s", (fields, text) => {
  expect(describeCost({ inputTokens: 0, outputTokens: 0, turns: 0, seconds: 0, ...fields })).toBe(text);
});
