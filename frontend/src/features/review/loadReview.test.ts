import { fileId } from "@/ui/roots";
import type { FileChange, Range } from "@sdk";
import { expect, test } from "vitest";
import { loadReview, type Review } from "./loadReview";

const file = (path: string, newBlob: string, fields: Partial<FileChange> = {}): FileChange => ({
  root: "/r",
  path,
  status: "modified",
  added: 1,
  removed: 1,
  newBlob,
  ...fields,
});

async function load(files: FileChange[], previous?: Review, requested = new Set<string>()) {
  const asked: (string[] | undefined)[] = [];
  const client = {
    changes: () => Promise.resolve({ files, skipped: [], ranges: [{ root: "/r", from: "1", to: "2" }] }),
    patch: (_: string, __: Range, paths?: string[]) => {
      asked.push(paths);
      const parts = files
        .filter(({ path }) => paths?.includes(path) ?? true)
        .map(
          ({ path, newBlob = "" }) =>
            `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-old\n+${newBlob}\n`,
        );
      return Promise.resolve(parts.join(""));
    },
  };
  const view = { scope: "all" as const, ignoreWhitespace: false };
  return { asked, review: await loadReview(client, { agentId: "agent", view, requested, previous }) };
}

test("only the patches of files that have changed are read again", async () => {
  const first = await load([file("a", "1"), file("b", "1")]);
  const second = await load([file("a", "1"), file("b", "2")], first.review);
  const third = await load([file("a", "1"), file("b", "2")], second.review);
  expect([first.asked, second.asked, third.asked]).toEqual([[undefined], [["b"]], []]);
  expect(third.review.files[0]).toBe(first.review.files[0]);
  expect(third.review.files[1]?.part).toContain("+2");
});

test("a heavy file is not read until it is asked for, and one past the limit never is", async () => {
  const files = [file("min.js", "1", { status: "added", newSize: 2 << 20 }), file("log", "1", { added: 600_000 })];
  const first = await load(files);
  const second = await load(files, first.review, new Set(files.map(fileId)));
  expect([first.asked, second.asked]).toEqual([[], [["min.js"]]]);
  expect(second.review.files.map(({ deferred }) => deferred)).toEqual([false, true]);
});
