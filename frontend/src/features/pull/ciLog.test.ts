import { expect, test } from "vitest";
import { lineOfInterest, maxLineLength, parseLog, textOf } from "./ciLog";

const texts = (log: string) => parseLog(log).map(textOf);

test("a colour lasts over lines until it is reset", () => {
  expect(parseLog("ok \x1b[1;31mFAIL\nstill\x1b[22m thin\x1b[m plain").map(({ pieces }) => pieces)).toEqual([
    [{ text: "ok " }, { text: "FAIL", colour: 1, bold: true }],
    [{ text: "still", colour: 1, bold: true }, { text: " thin", colour: 1 }, { text: " plain" }],
  ]);
});

test("the numbers of a wide colour are not taken for styles", () => {
  const [line] = parseLog("\x1b[38;5;10ma\x1b[38;2;1;31;1mb\x1b[48;5;31mc");
  expect(line?.pieces).toEqual([{ text: "a", colour: 2 }, { text: "b" }, { text: "c" }]);
});

test("other sequences leave no trace, and a progress bar shows its end", () => {
  expect(texts("\x1b[2K\x1b]8;;https://example.com\x07link\x1b]8;;\x1b\\\x1b(B\r\n10%\r100%\r\n\x1b")).toEqual([
    "link",
    "100%",
    "",
  ]);
});

test("a runner's times and marks go, and the log opens at its last error", () => {
  const stamped = ["##[group]Run tests", "##[endgroup]", "::error file=a.go::It broke", "Cleaning up"];
  const lines = parseLog(stamped.map((line) => `2026-01-01T12:00:00.1234567Z ${line}`).join("\n"));
  expect(lines.map((line) => [line.kind, textOf(line)])).toEqual([
    ["heading", "Run tests"],
    ["error", "It broke"],
    [undefined, "Cleaning up"],
  ]);
  expect(lineOfInterest(lines)).toBe(1);
  expect(lineOfInterest(parseLog("a\nb\n"))).toBe(1);
});

test("an endless line is cut", () => {
  expect(texts(`${"a".repeat(1 << 20)}\x1b[31mb`)).toEqual([`${"a".repeat(maxLineLength)}…`]);
});
