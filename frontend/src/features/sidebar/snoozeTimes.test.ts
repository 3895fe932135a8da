import { expect, test } from "vitest";
import { parseWakeTime, snoozePresets } from "./snoozeTimes";

const thursday = new Date(2030, 0, 31, 16, 30);

test.each<[string, Date | undefined]>([
  ["45m", new Date(2030, 0, 31, 17, 15)],
  ["9am", new Date(2030, 1, 1, 9)],
  ["in 3 days", new Date(2030, 1, 3, 16, 30)],
  ["2w", new Date(2030, 1, 14, 16, 30)],
  ["Tomorrow", new Date(2030, 1, 1, 9)],
  ["tomorrow at 0:00", new Date(2030, 1, 1, 0)],
  ["thu 5pm", new Date(2030, 1, 7, 17)],
  ["2030-03-01 14:15", new Date(2030, 2, 1, 14, 15)],
  ...["", "soon", "0d", "today 8:00", "fri 45m", "2030-02-30", "2029-01-01", "2040-01-01"].map(
    (text): [string, undefined] => [text, undefined],
  ),
])("%s is %s", (text, until) => {
  expect(parseWakeTime(text, thursday)).toEqual(until);
});

test("the presets leave out an evening that is near, and next week is never tomorrow", () => {
  expect(snoozePresets(thursday).map(({ until }) => until.getDate())).toEqual([31, 31, 31, 1, 4]);
  expect(snoozePresets(new Date(2030, 1, 3, 17, 30)).map(({ until }) => until.getDate())).toEqual([3, 3, 4, 11]);
});
