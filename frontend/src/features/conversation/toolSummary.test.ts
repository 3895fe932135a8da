import type { Tool } from "@sdk";
import { expect, test } from "vitest";
import { summariseLookups, summariseTool } from "./toolSummary";

const tool = (fields: Partial<Tool>): Tool => ({ kind: "other", status: "done", title: "Title", ...fields });
const edit = { path: "a.go", added: 1, removed: 0 };

test.each<[Partial<Tool>, string]>([
  [{ kind: "edit", edits: [{ ...edit, created: true }] }, "Created a.go"],
  [{ kind: "edit", edits: [edit, edit], status: "running" }, "Editing a.go"],
  [{ kind: "edit", edits: [edit], status: "failed" }, "Edit a.go"],
  [{ kind: "delete", paths: ["a", "b"] }, "Deleted 2 files"],
  [{ kind: "move", paths: ["a", "b"] }, "Moved a → b"],
  [{ kind: "execute", command: "make", status: "failed", exitCode: 2 }, "Ran make"],
  [{ kind: "execute", command: "make", status: "failed" }, "Run make"],
  [{ kind: "read" }, "Title"],
])("%o reads as %s", (fields, line) => {
  const { verb, subject } = summariseTool(tool(fields));
  expect([verb, subject].join(" ").trim()).toBe(line);
});

test("lookups count distinct files", () => {
  const read = (path: string) => tool({ kind: "read", paths: [path] });
  const search = tool({ kind: "search" });
  expect(summariseLookups([read("a"), search, read("a"), read("b"), search])).toBe("Read 2 files, searched twice");
  expect(summariseLookups([search, search, search])).toBe("Searched 3 times");
});
