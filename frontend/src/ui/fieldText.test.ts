import { expect, test } from "vitest";
import { joinWords, parseNumber, splitLines, splitWords } from "./fieldText";

test("quotes group words, and backslashes and dollars are plain text", () => {
  expect(splitWords(` "C:\\Program Files\\ed.exe"  --at='a b' $HOME "" `)).toEqual([
    "C:\\Program Files\\ed.exe",
    "--at=a b",
    "$HOME",
    "",
  ]);
  expect(() => splitWords(`sh -c "echo`)).toThrow("A quote is not closed.");
});

test("any command survives being shown and saved again", () => {
  const words = ["sh", "-c", `echo "it's" here`, "", `"`, "a\tb"];
  expect(splitWords(joinWords(words))).toEqual(words);
});

test("lists lose blank lines and stray spaces", () => {
  expect(splitLines(" ~/a b \r\n\n/c")).toEqual(["~/a b", "/c"]);
});

test("numbers are read as people type them, or refused", () => {
  expect([" 8 ", "1,000,000", ".5"].map((text) => parseNumber(text))).toEqual([8, 1_000_000, 0.5]);
  for (const text of ["", "0,5", "0,500", "-1", "ten"]) expect(() => parseNumber(text)).toThrow("Type a number");
  expect(() => parseNumber("1.5", { whole: true })).toThrow("whole number");
});
