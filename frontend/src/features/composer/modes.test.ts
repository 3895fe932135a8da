import { expect, test } from "vitest";
import { modeName, nextMode } from "./modes";

const modes = [
  { id: "agent", name: "Agent" },
  { id: "plan", name: "Plan first" },
];

test("modes go round, and a harness without any has no next one", () => {
  expect(["agent", "plan", "gone"].map((id) => nextMode(modes, id))).toEqual(["plan", "agent", "agent"]);
  expect([nextMode(undefined, "agent"), nextMode([], "agent")]).toEqual([undefined, undefined]);
});

test("a mode has a name before the list has loaded", () => {
  expect([modeName(modes, "plan"), modeName(undefined, "plan")]).toEqual(["Plan first", "Plan"]);
});
