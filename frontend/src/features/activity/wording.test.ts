import { anOperation } from "@/state/samples";
import { expect, test } from "vitest";
import { byDay, describeReach } from "./wording";

const files = ["/api", "/web"].map((root) => ({ root, path: "a", status: "added" as const }));

test("an operation's reach counts its files, checkouts and other changes", () => {
  expect(describeReach(anOperation({ files, fileCount: 2, touched: ["A."] }))).toBe(
    "2 files in 2 checkouts, 1 other change",
  );
  expect(describeReach(anOperation({ files, fileCount: 900 }))).toBe("900 files");
  expect(describeReach(anOperation({ touched: ["A.", "B."] }))).toBe("2 changes");
  expect(describeReach(anOperation())).toBe("");
});

test("days end at the user's midnight, across a year's end too", () => {
  const at = (...time: [number, number, number, number]) => anOperation({ createdAt: new Date(...time).toISOString() });
  const operations = [at(2027, 0, 1, 0), at(2026, 11, 31, 23), at(2026, 11, 31, 0), at(2026, 11, 30, 23)];
  expect(byDay(operations, new Date(2027, 0, 1, 9)).map(([day, members]) => [day, members.length])).toEqual([
    ["Today", 1],
    ["Yesterday", 2],
    [expect.stringContaining("2026"), 1],
  ]);
});
