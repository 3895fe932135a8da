import { stepTitle } from "@/state/plans";
import { anAgent, aUsage } from "@/state/samples";
import type { Plan, Step } from "@sdk";
import { expect, test } from "vitest";
import { describeSpend, planLook, startLabel, stepLook } from "./wording";

const aStep = (id: string, state: Step["state"], fields: Partial<Step> = {}): Step => ({
  id,
  prompt: id,
  state,
  files: 0,
  ...fields,
});
const aPlan = (state: Plan["state"], ...steps: Step[]): Plan => ({ agent: "a", revision: 1, state, steps });

test("a step with no title goes by the first line of its task", () => {
  expect(stepTitle({ id: "a", prompt: "\n Add tokens\nto the API" })).toBe("Add tokens");
  expect(stepTitle({ id: "a", prompt: " " })).toBe("a");
});

test("a waiting step names only what still keeps it", () => {
  const last = aStep("tests", "waiting", { after: ["api", "web"] });
  const line = (state: Plan["state"], api: Step["state"], web: Step["state"]) =>
    stepLook(last, aPlan(state, aStep("api", api), aStep("web", web), last)).line;
  expect(line("draft", "waiting", "waiting")).toBe("After api and web");
  expect(line("running", "merged", "working")).toBe("Waits for web");
  expect(line("running", "failed", "working")).toBe("Held back by api");
  expect(line("stopped", "merged", "skipped")).toBe("Not started");
});

test("a merged step claims passing checks only if they ran", () => {
  const line = (fields: Partial<Step>) => stepLook(aStep("api", "merged", fields), aPlan("done")).line;
  expect(line({ files: 7, checked: true })).toBe("7 files · checks pass · merged");
  expect(line({ files: 1 })).toBe("1 file · merged");
  expect(line({})).toBe("No changes · done");
});

test("a working step shows what its subagent does or needs", () => {
  const [step, plan] = [aStep("api", "working"), aPlan("running")];
  const editing = anAgent({ status: "working", activity: "Editing client.ts" });
  expect(stepLook(step, plan, editing)).toEqual({ status: "working", line: "Editing client.ts" });
  expect(stepLook({ ...step, hold: "conflict" }, plan, editing).line).toBe("Resolving a conflict");
  expect(stepLook(step, plan, { ...editing, status: "needs_you" }).status).toBe("needs_you");
  expect(stepLook(step, aPlan("stopped"), editing).status).toBe("stopped");
});

test("a skipped step does not count as done, and only deferred checks are run again", () => {
  const steps = [aStep("a", "merged"), aStep("b", "skipped")];
  expect(planLook(aPlan("done", ...steps)).progress).toBe("1 of 2 steps done, 1 skipped");
  expect(startLabel(aPlan("failed", ...steps))).toBe("Check again");
  expect(startLabel(aPlan("failed", ...steps, aStep("c", "failed")))).toBeUndefined();
});

test("the cost covers the subagents, and says when part of it is unknown", () => {
  const parent = anAgent({
    usage: aUsage({ costUsd: 0.84 }),
    subagentUsage: aUsage({ costUsd: 1 }),
    budget: { usd: 5 },
  });
  expect(describeSpend(parent)).toBe("$1.84 of $5.00");
  expect(describeSpend({ ...parent, subagentUsage: aUsage({ unpricedTokens: 9 }), budget: {} })).toBe("$0.84+");
  expect(describeSpend(anAgent())).toBeUndefined();
});
