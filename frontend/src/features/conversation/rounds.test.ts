import { expect, test } from "vitest";
import { parseRound } from "./rounds";

test("a round is known by its first line alone", () => {
  expect(parseRound("Autopilot, round 2 of 5: CI failed\n\nThe log:\nboom")).toEqual({
    heading: "Autopilot, round 2 of 5",
    summary: "CI failed",
    facts: "The log:\nboom",
  });
  expect(parseRound("Why did it say\nAutopilot, round 2 of 5: CI failed\n?")).toBeUndefined();
});
