import { linesOf } from "@/ui/hunkText";
import type { Conflict, FileChange } from "@sdk";
import { expect, test } from "vitest";
import { cleanFiles, narrowed, pick, sideOf, withMarkers, withSides } from "./sides";

const hunk = { line: 1, before: "", yours: "mine\n", agent: "theirs\n", after: "" };
const text: Conflict = { root: "/api", path: "a.go", reason: "Both changed it.", markable: true, hunks: [hunk] };
const picture: Conflict = { root: "/web", path: "a.go", reason: "It is binary.", markable: false, hunks: [] };
const conflicts = [text, picture];
const change = (root: string, path: string, oldPath?: string): FileChange => {
  return { root, path, oldPath, status: "modified", added: 1, removed: 1 };
};

test("sides can be applied only once every file has one, and a path in two roots is two files", () => {
  const first = pick(new Map(), [text], "yours");
  expect(withSides(conflicts, first)).toBeUndefined();
  expect(withSides(conflicts, pick(first, [picture], "agent"))).toEqual({
    sides: [
      { root: "/api", path: "a.go", side: "yours" },
      { root: "/web", path: "a.go", side: "agent" },
    ],
  });
});

test("markers go into every text file, and wait for a side for the others", () => {
  expect(withMarkers(conflicts, new Map())).toBeUndefined();
  const picks = pick(new Map(), conflicts, "agent");
  expect(withMarkers(conflicts, picks)?.sides?.map(({ side }) => side)).toEqual(["markers", "agent"]);
  expect(withMarkers([picture], picks)).toBeUndefined();
});

test("a pick lapses when the clashing lines change, and not when they only move", () => {
  const picks = pick(new Map(), [text], "agent");
  expect(sideOf(picks, { ...text, hunks: [{ ...hunk, line: 9, before: "new\n" }] })).toBe("agent");
  expect(sideOf(picks, { ...text, hunks: [{ ...hunk, yours: "mine, edited\n" }] })).toBeUndefined();
});

test("an apply of chosen files meets only their conflicts, under a rename's old name too", () => {
  const files = [change("/api", "b.go", "a.go"), change("/api", "c.go"), change("/web", "a.go")];
  const preview = { files, conflicts, ranges: [] };
  expect(cleanFiles(preview)).toBe(1);
  expect(narrowed(preview, undefined)).toBe(preview);
  expect(narrowed(preview, [{ root: "/api", path: "b.go" }])).toMatchObject({ files: [files[0]], conflicts: [text] });
});

test("a side with no lines differs from one with a blank line", () => {
  expect(linesOf("")).toEqual([]);
  expect(linesOf("\n")).toEqual([""]);
  expect(linesOf("a\r\nb")).toEqual(["a", "b"]);
});
