import { fileId } from "@/ui/roots";
import type { FileChange } from "@sdk";
import { expect, test } from "vitest";
import { parseHunks } from "./hunks";
import { deferredFiles, pathBatches, splitPatch } from "@/ui/patches";

const file = (path: string, fields: Partial<FileChange> = {}): FileChange => ({
  root: "/r",
  path,
  status: "modified",
  added: 1,
  removed: 0,
  ...fields,
});
const part = (a: string, b: string, hunks: string) =>
  `diff --git ${a} ${b}\nindex 1..2 100644\n--- ${a}\n+++ ${b}\n${hunks}`;

test("parts are found under their real names, and a file's text cannot pose as another file", () => {
  const forged = "@@ -1 +1 @@\n-a\n+b\rdiff --git a/forged b/forged\n";
  const parts = splitPatch(
    part("a/plain", "b/plain", forged) +
      "diff --git a/logo.png b/logo.png\nBinary files a/logo.png and b/logo.png differ\n" +
      part(String.raw`"a/caf\303\251\n\"x"`, String.raw`"b/caf\303\251\n\"x"`, "@@ -1 +1 @@\n-a\n+b\n"),
  );
  expect([...parts.keys()]).toEqual(["plain", 'café\n"x']);
  expect(parts.get("plain")).toBe(part("a/plain", "b/plain", forged));
});

test("a file that became a link shows both its old lines and its target", () => {
  const parts = splitPatch(
    "diff --git a/f b/f\ndeleted file mode 100644\n--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n" +
      "diff --git a/f b/f\nnew file mode 120000\n--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+target\n",
  );
  expect(parseHunks(parts.get("f") ?? "").map(({ body }) => body)).toEqual(["-old\n", "+target\n"]);
});

test("large files, and those past the total, wait to be asked for", () => {
  const huge = file("huge", { added: 20_000 });
  const many = Array.from({ length: 15 }, (_, index) => file(String(index), { added: 3_000 }));
  const files = [huge, ...many, file("small")];
  expect([...deferredFiles(files, new Set())].map(({ path }) => path)).toEqual(["huge", "13", "14"]);
  expect(deferredFiles(files, new Set([fileId(huge)])).has(huge)).toBe(false);
});

test("paths are asked for in batches that keep renames together", () => {
  const files = Array.from({ length: 1_000 }, (_, index) => file(`new/${index}`, { oldPath: `old/${index}` }));
  const batches = pathBatches(files);
  expect(batches.length).toBeGreaterThan(1);
  expect(batches.flat()).toHaveLength(2_000);
  expect(batches.filter(([first]) => !first?.startsWith("old/"))).toEqual([]);
});
