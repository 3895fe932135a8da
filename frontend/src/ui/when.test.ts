import { expect, test } from "vitest";
import { parseWhen } from "./when";

const at = (day: number, hour: number, minute = 0) => new Date(2026, 0, day, hour, minute);
const now = at(31, 14, 10);

test.each([
  ["17:30", at(31, 17, 30)],
  [" at 5 PM ", at(31, 17)],
  ["14:10", at(32, 14, 10)],
  ["9.15am", at(32, 9, 15)],
  ["12am", at(32, 0)],
  ["12pm", at(32, 12)],
  ["45m", at(31, 14, 55)],
  ["in 1.5 hours", at(31, 15, 40)],
  ["2h 5min", at(31, 16, 15)],
])("%s is the next such time", (text, time) => {
  expect(parseWhen(text, now)).toEqual(time);
});

test("what is unclear is not guessed at", () => {
  for (const text of ["", "5", "0m", "25:00", "13pm", "9:75", "soon", "9".repeat(30) + "h"]) {
    expect(parseWhen(text, now), text).toBeUndefined();
  }
});
