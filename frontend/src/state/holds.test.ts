import type { Agent } from "@sdk";
import { expect, test } from "vitest";
import { holdOf } from "./holds";
import { anAgent } from "./samples";

const stall = { kind: "repeating", since: "", detail: "Ran make 5 times" } as const;

test.each<[Partial<Agent>, object]>([
  [
    { status: "stopped", pause: { reason: "user" } },
    { label: "Paused", urgent: false },
  ],
  [
    { status: "needs_you", pause: { reason: "budget" } },
    { label: "Paused", detail: "Budget used up", urgent: true },
  ],
  [
    { status: "working", stall },
    { label: "Stalled", detail: "Ran make 5 times", urgent: true },
  ],
])("%o is held", (fields, hold) => {
  expect(holdOf(anAgent(fields))).toMatchObject(hold);
});

test("an agent that resumes by itself says when, and is not urgent", () => {
  const hold = holdOf(
    anAgent({ status: "waiting", pause: { reason: "usage_limit", resumeAt: "2020-03-04T12:00:00Z" } }),
  );
  expect(hold?.label).toMatch(/^Resumes on .* at /);
  expect(hold).toMatchObject({ detail: "Usage limit", urgent: false });
});

test("a request for approval matters more than a stall", () => {
  expect(holdOf(anAgent({ status: "needs_you", stall }))).toBeUndefined();
});
