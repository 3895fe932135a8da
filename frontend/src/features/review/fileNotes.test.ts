import type { FileChange } from "@sdk";
import { expect, test } from "vitest";
import { fileNotes } from "./fileNotes";

test.each<[Partial<FileChange>, string[]]>([
  [{ oldMode: "100755", newMode: "100755" }, []],
  [{ oldMode: "100644", newMode: "100755" }, ["plain file → executable"]],
  [{ status: "added", newMode: "120000" }, ["link"]],
  [{ oldMode: "160000", newMode: "160000" }, ["submodule"]],
  [{ status: "added", newMode: "100644", added: 0 }, ["empty"]],
  [{ status: "added", newMode: "100644", added: 0, binary: true }, ["binary"]],
])("%o is noted as %j", (fields, notes) => {
  expect(fileNotes({ root: "/r", path: "f", status: "modified", added: 1, removed: 0, ...fields })).toEqual(notes);
});
