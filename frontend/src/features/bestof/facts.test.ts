import { anAgent } from "@/state/samples";
import type { Agent, Check } from "@sdk";
import { expect, test } from "vitest";
import { firstNames, readName } from "./entrants";
import { checkRows, leaderOf, nameOf, needsChecking } from "./facts";

function check(fields: Partial<Check> = {}): Check {
  return { id: "c", name: "test", root: "/shop", command: "make", state: "passed", passed: true, tree: "t", ...fields };
}

function candidate(number: number, added: number, fields: Partial<Agent> = {}): Agent {
  const changes = { files: Math.sign(added), added, removed: 0, tree: "t", head: "h" };
  return anAgent({
    id: `a${number}`,
    status: "done",
    candidate: { group: "g", number, of: 3 },
    checkouts: [{ root: "/shop", path: "/w", branch: "b", kind: "worktree", base: "h", baseBranch: "main", changes }],
    checks: [check()],
    ...fields,
  });
}

test("the leader is the smallest real change that passes, once all have finished", () => {
  const failing = candidate(1, 1, { checks: [check({ state: "failed", passed: false })] });
  const [large, small, empty] = [candidate(2, 90), candidate(3, 20), candidate(4, 0)];
  expect(leaderOf([failing, large, small, empty])).toBe(small);
  expect(leaderOf([small, candidate(2, 5, { status: "working" })])).toBeUndefined();
  expect(leaderOf([small, candidate(2, 5, { checks: [check({ state: "running" })] })])).toBeUndefined();
  expect(leaderOf([failing, candidate(2, 5, { checks: [] })])).toBeUndefined();
});

test("candidates that are alike are told apart by number", () => {
  const all = [1, 2, 3].map((number) => candidate(number, 1, { harness: "claude", model: number < 3 ? "opus" : "" }));
  const names = all.map((agent) => nameOf(agent, all, [{ name: "claude", label: "Claude Code" }]).whole);
  expect(names).toEqual(["Claude Code opus #1", "Claude Code opus #2", "Claude Code"]);
});

test("each check has a row, with a gap where a candidate has no result", () => {
  const all = [candidate(1, 1, { checks: [] }), candidate(2, 1, { checks: [check(), check({ root: "/lib" })] })];
  expect(checkRows(all).map(({ label, cells }) => [label, ...cells.map(Boolean)])).toEqual([
    ["shop: test", false, true],
    ["lib: test", false, true],
  ]);
  expect(all.map(needsChecking)).toEqual([true, false]);
});

test("names are read as the daemon reads them, and filled up to two", () => {
  expect(readName("local", { local: "builtin:ollama/qwen:7b" })).toEqual({
    harness: "builtin",
    model: "ollama/qwen:7b",
  });
  expect(readName("constructor")).toEqual({ harness: "constructor", model: "" });
  const harnesses = [
    { name: "claude", state: "ready" },
    { name: "terminal", state: "ready", terminal: true },
    { name: "gemini", state: "needs_login" },
    { name: "codex", state: "ready" },
  ] as const;
  expect(firstNames([], "claude:opus", [...harnesses])).toEqual(["claude:opus", "codex"]);
  expect(firstNames(["claude"], "codex", harnesses.slice(0, 3))).toEqual(["claude", "claude"]);
});
