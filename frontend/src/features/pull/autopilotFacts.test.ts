import { aUsage } from "@/state/samples";
import { expect, test } from "vitest";
import { describeAutopilot, parseLimits } from "./autopilotFacts";

test("limits are read as typed, and an empty one is left to the settings", () => {
  expect(parseLimits({ rounds: " 3 ", usd: "$2.50", tokens: "500k" })).toEqual({
    maxRounds: 3,
    budget: { usd: 2.5, tokens: 500_000 },
  });
  expect(parseLimits({ rounds: "" })).toEqual({ budget: {} });
  for (const rounds of ["0", "101", "2.5", "many"]) expect(() => parseLimits({ rounds })).toThrow("from 1 to 100");
  expect(() => parseLimits({ minutes: "soon" })).toThrow("Minutes: Enter a number");
});

test("progress names each limit with what is spent of it", () => {
  const limits = { rounds: 2, maxRounds: 5, budget: { usd: 5 }, spent: aUsage({ costUsd: 1.2 }) };
  expect(describeAutopilot({ ...limits, state: "fixing", detail: "", startedAt: "" })).toEqual({
    title: "Autopilot is fixing",
    progress: "2 of 5 rounds · $1.20 of $5.00",
  });
});
