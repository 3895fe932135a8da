import { aUsage } from "@/state/samples";
import type { Usage } from "@sdk";
import { expect, test } from "vitest";
import { byCost, dayName, figures } from "./figures";

test.each<[Partial<Usage>, string[]]>([
  [{}, ["$0.00", "0", "0", "0s"]],
  [{ turns: 1, seconds: 90, unpricedSeconds: 90 }, ["Unknown", "Unknown", "1", "1m 30s"]],
  [{ turns: 2, seconds: 9, costUsd: 1, inputTokens: 900, unpricedSeconds: 4 }, ["$1.00+", "900+", "2", "9s"]],
])("what was not reported is never shown as nothing: %o", (usage, shown) => {
  expect(figures.map(({ of }) => of(aUsage(usage)))).toEqual(shown);
});

test("the dearest agent is first, and those of unknown cost are last", () => {
  const spent = { idle: {}, free: { costUsd: 0 }, unknown: { inputTokens: 9 }, dear: { costUsd: 2 } };
  const agents = Object.entries(spent).map(([agent, usage]) => ({
    agent,
    title: "",
    harness: "",
    usage: aUsage(usage),
  }));
  expect(byCost(agents).map(({ agent }) => agent)).toEqual(["dear", "free", "unknown", "idle"]);
});

test("days are named from the daemon's today", () => {
  expect(dayName("2026-03-01", "2026-03-01")).toBe("Today");
  expect(dayName("2026-02-28", "2026-03-01")).toBe("Yesterday");
  expect(dayName("2026-02-27", "2026-03-01")).toContain("27");
});
