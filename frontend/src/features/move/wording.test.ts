import { canChangeHost } from "@/state/hostFacts";
import { aCheckout, anAgent } from "@/state/samples";
import type { Agent } from "@sdk";
import { expect, test } from "vitest";
import { describeWork } from "./wording";

test("a root's work names only what there is", () => {
  const root = { root: "/shop", branch: "b", commits: 0, staged: 0, changed: 0, ignored: [], skipped: [] };
  expect(describeWork(root)).toBe("No changes so far");
  expect(describeWork({ ...root, commits: 2, changed: 1 })).toBe("2 commits and 1 unstaged or new file");
});

const remote = { link: "connected" } as const;
const carried = { remote, checkouts: [aCheckout({ copy: "/copy" })] };

test.each<[string, Partial<Agent>, Partial<Agent> | undefined, boolean]>([
  ["in a worktree", {}, undefined, true],
  ["on a host", carried, undefined, true],
  ["under a parent that is here", carried, {}, true],
  ["under a parent on a host", carried, carried, false],
  ["in a workspace on a host", { remote }, undefined, false],
  ["in its parent's checkouts", { subagent: { depth: 1, shared: true } }, {}, false],
  ["in no repository", { checkouts: [aCheckout({ notIsolated: true })] }, undefined, false],
  ["on its way", { moving: { id: "m", to: "box", activity: "", startedAt: "" } }, undefined, false],
])("whether an agent %s is offered another host", (_, agent, parent, offered) => {
  expect(canChangeHost(anAgent(agent), parent && anAgent(parent))).toBe(offered);
});
