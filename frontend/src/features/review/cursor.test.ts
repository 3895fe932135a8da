import { expect, test } from "vitest";
import { byFile, byHunk, byLine, extended, rangeOf, settled, type Cursor, type Line, type Step } from "./cursor";

const lines: Line[] = [
  { old: 1, new: 1, hunk: 0, text: "" },
  { old: 2, hunk: 0, text: "" },
  { new: 2, hunk: 0, text: "" },
  { old: 20, new: 20, hunk: 1, text: "" },
  { new: 21, hunk: 1, text: "" },
];
const stops = [
  { id: "a", lines },
  { id: "folded", lines: [] },
  { id: "c", lines: [{ new: 1, hunk: 0, text: "" }] },
];
const at = (fileId: string, number?: number, side: "old" | "new" = "new"): Cursor =>
  number ? { fileId, line: { side, number } } : { fileId };

function walk(move: typeof byLine, from: Cursor, step: Step): Cursor[] {
  const next = move(stops, from, step);
  return next === from ? [] : [next, ...walk(move, next, step)];
}

test("lines are walked through headers and folded files, the same both ways", () => {
  const down = walk(byLine, at("a"), 1);
  expect(down.slice(3)).toEqual([at("a", 20), at("a", 21), at("folded"), at("c"), at("c", 1)]);
  expect(walk(byLine, at("c", 1), -1).reverse()).toEqual([at("a"), ...down.slice(0, -1)]);
});

test("hunks are met at their first change, and files at their header", () => {
  expect(walk(byHunk, at("a"), 1)).toEqual([at("a", 2, "old"), at("a", 21), at("c", 1)]);
  expect(walk(byHunk, at("c", 1), -1)).toEqual([at("a", 21), at("a", 2, "old")]);
  expect(walk(byFile, at("c", 1), -1)).toEqual([at("c"), at("folded"), at("a")]);
});

test("a range stays in its file, and is on the old side only if it adds nothing", () => {
  const ranges = walk(extended, at("a", 1), 1).map((cursor) => rangeOf(lines, cursor));
  expect(ranges).toMatchObject([{ side: "old", first: 1, last: 2 }, { side: "new", last: 2 }, {}, { last: 21 }]);
});

test("a cursor whose line or file has gone takes the nearest", () => {
  expect(settled(stops, at("a", 9), 0)).toEqual(at("a", 20));
  expect(settled(stops, at("folded", 9), 1)).toEqual(at("folded"));
  expect(settled(stops, at("gone", 1), 7)).toEqual(at("c"));
  expect(settled([], at("a"), 0)).toBeUndefined();
});
