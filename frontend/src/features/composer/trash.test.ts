import type { Discarded } from "@sdk";
import { expect, test } from "vitest";
import { describeKept } from "./trash";

const trashUntil = "2026-06-15T12:00:00Z";
const kept = (fields: Partial<Discarded>, now = 0) =>
  describeKept({ operation: "o", at: "2026-06-01T12:00:00Z", automatic: false, ...fields }, now);

test("the trash is never promised past its retention", () => {
  expect(kept({ trashUntil })).toMatch(/stay in the trash until .*2026/);
  expect(kept({ trashUntil }, Date.parse(trashUntil))).toContain("until the next cleanup");
  expect(kept({ trashEmptied: true })).toContain("holds none");
  expect(kept({ unsaved: ["big.bin"] })).toContain("only in the trash");
});

test("changes are not called saved once their snapshot has expired", () => {
  expect(kept({})).toContain("are saved");
  expect(kept({ snapshotExpired: true })).not.toContain("are saved");
});
