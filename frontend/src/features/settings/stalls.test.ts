import { expect, test } from "vitest";
import { stallChoices } from "./stalls";

test("a time from the settings file takes its place among the usual ones, once", () => {
  const labels = (current: number) => stallChoices(current).map(({ label }) => label);
  expect(labels(0.5).slice(0, 2)).toEqual(["After 30 seconds", "After 2 minutes"]);
  expect(labels(0).slice(-2)).toEqual(["After 1 hour", "Never"]);
  expect(labels(10)).toEqual(labels(0));
});
