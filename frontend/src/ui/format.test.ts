import { expect, test } from "vitest";
import { formatAge, formatBytes, formatCost, formatDuration, formatHours, formatWhen, withoutAnsi } from "./format";

test("ages use the largest whole unit, and a clock that is behind says now", () => {
  const minutes = [-1, 0.9, 59, 60, 1440, 14 * 1440];
  expect(minutes.map((n) => formatAge(n * 60_000))).toEqual(["now", "now", "59m", "1h", "1d", "2w"]);
});

test("durations carry when they round", () => {
  expect([20, 59_600, 134_000, 3_720_000].map(formatDuration)).toEqual(["<1s", "1m 00s", "2m 14s", "1h 02m"]);
});

test("a small cost is not shown as free", () => {
  expect([0, 0.001, 0.314].map(formatCost)).toEqual(["$0.00", "<$0.01", "$0.31"]);
});

test("colour codes are taken out of output", () => {
  expect(withoutAnsi("\u001b[1;31mFAIL\u001b[0m [0m")).toBe("FAIL [0m");
});

test("sizes and retentions use the largest unit that fits", () => {
  expect([0, 1, 3 << 20, 1.5 * 2 ** 30].map(formatBytes)).toEqual(["0 KiB", "1 KiB", "3.0 MiB", "1.5 GiB"]);
  expect([0.001, 0.5, 1, 36, 720].map(formatHours)).toEqual([
    "4 seconds",
    "30 minutes",
    "1 hour",
    "1.5 days",
    "30 days",
  ]);
});

test("a time that is near names its day only when that is not today", () => {
  const lateOnNewYearsEve = new Date(2026, 11, 31, 23, 50);
  const when = (...parts: [number, number, number, number, number]) =>
    formatWhen(new Date(...parts).toISOString(), lateOnNewYearsEve);
  expect(when(2026, 11, 31, 23, 55)).toMatch(/^at .*55/);
  expect(when(2027, 0, 1, 0, 5)).toMatch(/^tomorrow at .*05/);
  expect(when(2027, 0, 3, 9, 0)).toMatch(/^on .*3.* at /);
});
