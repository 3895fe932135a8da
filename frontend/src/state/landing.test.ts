import type { Agent } from "@sdk";
import { expect, test } from "vitest";
import { obstacleToLanding } from "./landing";
import { anAgent } from "./samples";

const obstacle = (changes: Partial<Agent>) => obstacleToLanding(anAgent(changes));

test("an agent can land once it has finished, or the work under it was stopped", () => {
  const plan = { source: "plan", summary: "2 steps to go" };
  expect(obstacle({})).toBeUndefined();
  expect(obstacle({ status: "working" })).toBe("It has not finished");
  expect(obstacle({ status: "failed", outstanding: [{ ...plan, failed: true }] })).toBe("It has not finished");
  expect(obstacle({ status: "stopped", outstanding: [{ ...plan, stopped: true }] })).toBeUndefined();
});

test("a subagent cannot land, nor an agent that is in the queue, but one that was sent back can", () => {
  expect(obstacle({ parent: "a7k2m9" })).toContain("subagent");
  expect(obstacle({ landing: { id: "l", state: "queued" } })).toContain("in the queue");
  expect(obstacle({ landing: { id: "l", state: "sent_back" } })).toBeUndefined();
});
