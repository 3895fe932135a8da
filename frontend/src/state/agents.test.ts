import { expect, test } from "vitest";
import { applyAgentEvents, storeAgents, useAgents } from "./agents";
import { anAgent, itemAppended } from "./samples";

test("an event older than an answer does not turn the agent back", () => {
  const updated = (cursor: number, title: string) => ({
    cursor,
    kind: "agent.updated",
    time: "",
    agent: anAgent({ title }),
  });
  storeAgents([{ agent: anAgent({ title: "answer" }), cursor: 10 }]);
  applyAgentEvents([updated(9, "older")]);
  expect(useAgents.getState().byId.get("a")?.agent.title).toBe("answer");
  applyAgentEvents([updated(11, "newer")]);
  expect(useAgents.getState().byId.get("a")?.agent.title).toBe("newer");
});

test("streamed text does not touch the agents, so the sidebar is not drawn again", () => {
  const before = useAgents.getState();
  applyAgentEvents([itemAppended(20, 1, "text")]);
  expect(useAgents.getState()).toBe(before);
});
