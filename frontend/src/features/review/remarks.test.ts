import type { Comment } from "@sdk";
import { expect, test } from "vitest";
import { draftFrom, placeRemarks } from "./remarks";

const lines = [
  { old: 4, new: 7, hunk: 0, text: "}" },
  { new: 8, hunk: 0, text: "moved" },
  { new: 9, hunk: 0, text: "}" },
];
const where = { id: "c", root: "/r", path: "f", side: "new" as const, line: 8, endLine: 8, quote: "moved" };
const comment: Comment = { ...where, placed: true, outdated: false, text: "Why?", createdAt: "" };
const draft = { ...where, ranges: [] };
const place = (comments: Comment[], drafts: (typeof draft)[] = []) => placeRemarks(comments, drafts, () => lines);

test("a comment is drawn under its last line, if that is in sight and still its own", () => {
  const comments = [{ side: "old" as const, endLine: 4 }, { endLine: 30 }, { placed: false }];
  expect(place(comments.map((fields) => ({ ...comment, ...fields }))).map(({ under }) => under)).toEqual([
    { side: "new", number: 7 },
    undefined,
    undefined,
  ]);
});

test("a draft follows its text to the nearest line that has it", () => {
  const drafts = [{ endLine: 2 }, { quote: "a\n}", endLine: 11 }, { quote: "gone" }];
  const remarks = place(
    [],
    drafts.map((fields) => ({ ...draft, ...fields })),
  );
  expect(remarks.map(({ under }) => under?.number)).toEqual([8, 9, undefined]);
});

test("a rewrite outlives the sending of its comment", () => {
  expect(place([comment], [draft])).toMatchObject([{ comment, draft }]);
  expect(place([{ ...comment, sentAt: "now" }], [draft]).map((remark) => remark.draft)).toEqual([undefined, draft]);
});

test("a comment whose lines are gone does not come back on whatever has their numbers now", () => {
  expect(draftFrom(comment, [])).toEqual(draft);
  expect(draftFrom({ ...comment, placed: false }, [])).toEqual({ ...draft, line: 0, endLine: 0 });
});
