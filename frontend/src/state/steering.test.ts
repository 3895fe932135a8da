import type { Agent, Capabilities } from "@sdk";
import { expect, test } from "vitest";
import { anAgent } from "./samples";
import { describeSteering } from "./steering";

const steers = { steer: true } as Capabilities;

test.each<[Partial<Agent>, string, string]>([
  [{ status: "working", capabilities: steers }, "Steer", "next tool call"],
  [{ status: "needs_you", capabilities: steers }, "Steer", "next tool call"],
  [{ status: "working", capabilities: { ...steers, steer: false } }, "Queue first", "cannot be steered"],
  [{ status: "starting" }, "Steer", "or else goes first"],
  [{ status: "needs_you", capabilities: steers, pause: { reason: "budget" } }, "Send now", "next turn"],
])("steering promises only what will happen: %j", (fields, label, detail) => {
  const steering = describeSteering(anAgent(fields));
  expect(steering.label).toBe(label);
  expect(steering.detail).toContain(detail);
});
