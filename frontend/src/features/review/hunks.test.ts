import { expect, test } from "vitest";
import { changesLineEndings, layOut, parseHunks, withSpan, type Span } from "./hunks";

const old = Array.from({ length: 40 }, (_, index) => `l${index + 1}`);
const edited = old.flatMap((line) => (line === "l10" ? ["a", "b"] : line === "l30" ? [] : [line]));
const same = (from: number, to: number) =>
  old
    .slice(from - 1, to)
    .map((line) => ` ${line}\n`)
    .join("");
const first = `${same(7, 9)}-l10\n+a\n+b\n${same(11, 13)}`;
const second = `${same(27, 29)}-l30\n${same(31, 33)}`;
const hunks = parseHunks(`--- a/f\n+++ b/f\n@@ -7,7 +7,8 @@ func a()\n${first}@@ -27,7 +28,6 @@\n${second}`);

test("hunks keep git's numbers, and a line cannot pose as a hunk", () => {
  expect(hunks[0]).toEqual({ oldStart: 7, oldLines: 7, newStart: 7, newLines: 8, heading: "func a()", body: first });
  expect(parseHunks("@@ -1 +1 @@\n-a\r@@ -5 +5 @@\n+b\n")).toMatchObject([{ oldLines: 1, newLines: 1 }]);
});

test("bars say what is hidden, and the last is there only if the file may go on", () => {
  expect(layOut(hunks, undefined).bars).toEqual([
    { hunk: 0, hidden: [1, 6], after: 0 },
    { hunk: 1, hidden: [14, 26], after: 14 },
    { hunk: undefined, hidden: [34, Infinity], after: 33 },
  ]);
  expect(layOut(parseHunks("@@ -1,2 +1,2 @@\n-a\n+b\n c\n"), undefined).bars).toEqual([
    { hunk: 0, hidden: undefined, after: 0 },
  ]);
});

test.each([
  ["old", old],
  ["new", edited],
] as const)("context comes from the %s file", (side, lines) => {
  const spans: Span[] = [
    [5, 15],
    [25, 35],
  ];
  expect(layOut(hunks, { spans, side, lines })).toEqual({
    text: `@@ -5,11 +5,12 @@\n${same(5, 6)}${first}${same(14, 15)}@@ -25,11 +26,10 @@\n${same(25, 26)}${second}${same(34, 35)}`,
    bars: [
      { hunk: 0, hidden: [1, 4], after: 0 },
      { hunk: 1, hidden: [16, 24], after: 16 },
      { hunk: undefined, hidden: [36, 40], after: 35 },
    ],
  });
  expect(layOut(hunks, { spans: [[1, Infinity]], side, lines }).text).toBe(
    `@@ -1,26 +1,27 @@\n${same(1, 6)}${first}${same(14, 26)}@@ -27,14 +28,13 @@\n${second}${same(34, 40)}`,
  );
});

test("a minified line is cut, and says by how much", () => {
  const { text } = layOut(parseHunks(`@@ -0,0 +1 @@\n+${"x".repeat(50_000)}\n`), undefined);
  expect(text).toMatch(/^@@ -0,0 \+1,1 @@\n\+x{1999}… 48,001 more characters\n$/);
});

test("spans that touch become one", () => {
  expect(withSpan(withSpan([[1, 2]], [9, 12]), [3, 8])).toEqual([[1, 12]]);
});

test.each([
  ["-a\n+a\r\n", true],
  ["-a\r\n+a\n", true],
  ["-a\r\n+b\r\n", false],
  ["-a\r\n b\r\n+a\r\n", false],
])("%j changes line endings: %s", (body, changes) => {
  expect(parseHunks(`@@ -1 +1 @@\n${body}`).some(changesLineEndings)).toBe(changes);
});
