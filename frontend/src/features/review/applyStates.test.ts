import type { FileChange } from "@sdk";
import { expect, test } from "vitest";
import { applyStates } from "./applyStates";

const change = (root: string, path: string, oldPath?: string): FileChange => {
  return { root, path, oldPath, status: "modified", added: 1, removed: 0 };
};
const files = [change("/api", "a"), change("/web", "a"), change("/web", "new", "old")];
const preview = {
  files: files.slice(1),
  ranges: [],
  conflicts: [{ root: "/web", path: "old", reason: "", markable: false, hunks: [] }],
};

test("a file that an apply would not bring is applied, in its own root only; a rename clashes by either name", () => {
  expect([...applyStates(files, "all", preview)]).toEqual([
    ['["/api","a"]', "applied"],
    ['["/web","new"]', "conflict"],
  ]);
});

test("a narrower scope calls nothing applied", () => {
  expect([...applyStates(files, "turn", preview).values()]).toEqual(["conflict"]);
});
