import type { FileChange } from "@sdk";
import { expect, test } from "vitest";
import { groupFiles, hunkLines } from "./fileGroups";

const file = (root: string, path: string): FileChange => ({ root, path, status: "modified", added: 1, removed: 0 });

test("files are grouped by root, and a limit never hides a foreign file behind the agent's own", () => {
  const files = [file("/api", "a"), file("/api", "b"), file("/web", "a"), { ...file("/web", "c"), oldPath: "b" }];
  const names = (limit: number) =>
    groupFiles(files, [{ root: "/web", path: "b" }], limit).map(([root, members]) =>
      [root, ...members.map(({ path, foreign }) => (foreign ? `${path}!` : path))].join(" "),
    );
  expect(names(10)).toEqual(["/api a b", "/web c! a"]);
  expect(names(1)).toEqual(["/web c!"]);
});

test("headers are dropped, and lines that look like them are kept", () => {
  const part = (line: string) => `diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n${line}\n`;
  expect(hunkLines(part("--- a/x") + part("+diff --git a b"))).toEqual([
    "@@ -1 +1 @@",
    "--- a/x",
    "@@ -1 +1 @@",
    "+diff --git a b",
  ]);
});
