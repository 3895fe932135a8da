import type { Agent } from "@sdk";
import { expect, test } from "vitest";
import { asksInConversation, isBusy, isInTurn, needsYou } from "./agentFacts";
import { anAgent } from "./samples";

const stall = { kind: "silent", since: "", detail: "" } as const;

test.each<[string, Partial<Agent>, string[]]>([
  ["working", { status: "working" }, ["busy", "in a turn"]],
  ["stalled", { status: "working", stall }, ["busy", "in a turn", "needs you"]],
  ["asking", { status: "needs_you", settled: true }, ["in a turn", "needs you"]],
  ["over its budget", { status: "needs_you", pause: { reason: "budget" } }, ["needs you"]],
  ["over its budget and settled", { status: "needs_you", pause: { reason: "budget" }, settled: true }, []],
  ["at a usage limit", { status: "failed", pause: { reason: "usage_limit" } }, ["needs you"]],
  ["set to resume", { status: "waiting", pause: { reason: "outage", resumeAt: "2026-01-01T13:00:00Z" } }, []],
  ["paused by the user", { status: "stopped", pause: { reason: "user" } }, []],
])("an agent that is %s", (_, fields, facts) => {
  const agent = anAgent(fields);
  const found = [isBusy(agent) && "busy", isInTurn(agent) && "in a turn", needsYou(agent) && "needs you"];
  expect(found.filter(Boolean)).toEqual(facts);
});

test("questions and unapproved commands are told from tool approvals and failures", () => {
  const holds: Partial<Agent>[] = [
    { asking: true },
    { error: { code: "untrusted", message: "" } },
    { error: { code: "setup_failed", message: "" } },
    {},
  ];
  const asks = holds.map((fields) => asksInConversation(anAgent({ status: "needs_you", ...fields })));
  expect(asks).toEqual([true, true, false, false]);
});
