import type { ApprovalGroup, ApprovalRef } from "@sdk";
import { expect, test } from "vitest";
import { askingAgents, describeOthers, editedRules, identicalRequests } from "./approvalFacts";

function group(...requests: ApprovalRef[]): ApprovalGroup {
  return { tool: { kind: "execute", status: "running", title: "" }, approval: { decision: "open" }, requests };
}

test("a request is joined only by its own group, and stands alone until it is listed", () => {
  const [a3, a4, b3] = [
    { agent: "a", item: 3 },
    { agent: "a", item: 4 },
    { agent: "b", item: 3 },
  ] as const;
  expect(identicalRequests([group(a3), group(b3, a4)], a4)).toEqual([b3, a4]);
  expect(identicalRequests([group(a3, b3)], a4)).toEqual([a4]);
  expect(identicalRequests(undefined, a4)).toEqual([a4]);
  expect(askingAgents([a3, b3, a4])).toEqual(["a", "b"]);
});

test("the others are named until there are too many", () => {
  expect(describeOthers(["A"])).toBe("“A” asks for the same.");
  expect(describeOthers(["A", "B", "C"])).toBe("“A”, “B” and “C” ask for the same.");
  expect(describeOthers(["A", "B", "C", "D"])).toBe("“A”, “B” and 2 other agents ask for the same.");
  expect(describeOthers([])).toContain("more than once");
});

test("emptied and repeated rules are left out", () => {
  expect(editedRules([" Shell(ls *) ", "", "Shell(ls *)", "Read(a)"])).toEqual(["Shell(ls *)", "Read(a)"]);
});
