import { expect, test } from "vitest";
import { describeChanged } from "./pausing";
import { anAgent } from "./samples";

const refusal = (title: string, message: string) => ({ agent: title, title, error: { code: "refused", message } });

test("the outcome counts the agents, and says so when there were none", () => {
  expect(describeChanged("pause", { agents: [anAgent(), anAgent()] })).toEqual({
    level: "done",
    title: "Paused 2 agents",
  });
  expect(describeChanged("continue", { agents: [] }).title).toBe("No agent to continue");
});

test("every refusal is named, with one line for each reason", () => {
  const refused = [refusal("A", "Over budget."), refusal("B", "Needs repair."), refusal("C", "Over budget.")];
  expect(describeChanged("continue", { agents: [anAgent()], refused })).toEqual({
    level: "warning",
    title: "Continued 1 agent, but not 3",
    lines: ["“A”, “C”: Over budget.", "“B”: Needs repair."],
  });
  expect(describeChanged("continue", { agents: [], refused }).title).toBe("Could not continue 3 agents");
});
