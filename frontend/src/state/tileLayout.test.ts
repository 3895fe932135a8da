import { expect, test } from "vitest";
import { moved, placed, readColumns, resized, spans, without, type Column } from "./tileLayout";

/** "ab|c" is a above b, with c to their right. */
const parse = (text: string): Column[] =>
  text.split("|").map((ids) => ({ weight: 1, tiles: ids.split("").map((id) => ({ id, weight: 1 })) }));
const draw = (columns: Column[]) => columns.map(({ tiles }) => tiles.map(({ id }) => id).join("")).join("|");

test.each([
  ["a", "b", "a", "right", "a|b"],
  ["a|b", "c", "b", "left", "a|c|b"],
  ["a|b", "c", "a", "top", "ca|b"],
  ["a|b", "a", "b", "bottom", "ba"],
  ["a|b", "c", "b", "centre", "a|c"],
  ["ab|c", "a", "c", "centre", "cb|a"],
  ["a|b", "a", "a", "right", "a|b"],
  ["a|b", "a", "z", "right", "a|b"],
] as const)("in %s, %s dropped on %s at the %s gives %s", (before, id, target, side, after) => {
  expect(draw(placed(parse(before), id, target, side))).toBe(after);
});

test.each([
  ["a|b", "right", "b|a"],
  ["a|b", "left", "a|b"],
  ["a|b", "bottom", "ba"],
  ["b|a", "top", "ab"],
  ["ab", "bottom", "ba"],
  ["ab", "top", "ab"],
  ["ab|c", "right", "b|a|c"],
  ["a", "bottom", "a"],
] as const)("in %s, moving a to the %s gives %s", (before, direction, after) => {
  expect(draw(moved(parse(before), "a", direction))).toBe(after);
});

test("a column goes with its last tile", () => {
  expect(draw(without(parse("a|bc"), "a"))).toBe("bc");
});

test("spans fill the room exactly, and overflow rather than squeeze", () => {
  const three = parse("a|b|c");
  expect(spans(three, 1001, 300)).toEqual([
    { start: 0, size: 333 },
    { start: 334, size: 333 },
    { start: 668, size: 333 },
  ]);
  expect(spans(three, 700, 300).map(({ size }) => size)).toEqual([300, 300, 300]);
});

test("a resize moves one boundary only", () => {
  const three = parse("a|b|c");
  const after = resized(three, { index: 0, size: 500, now: spans(three, 1202, 300), min: 300 });
  expect(spans(after, 1202, 300).map(({ size }) => size)).toEqual([500, 300, 400]);
});

test("a damaged layout keeps what can be used", () => {
  expect(readColumns("tiles")).toEqual([]);
  const stored = [null, { tiles: [{ id: "a", weight: -1 }, { id: "a" }, { id: 7 }] }, { weight: 2, tiles: "b" }];
  expect(readColumns(stored)).toEqual(parse("a"));
});
