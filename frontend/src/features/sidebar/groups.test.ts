import { anAgent } from "@/state/samples";
import type { Agent } from "@sdk";
import { expect, test } from "vitest";
import { describeAgent, groupOf, neighbour, sidebarRows, type Group } from "./groups";

const discarded = { operation: "o", at: "", automatic: true };

test.each<[Partial<Agent>, number, Group]>([
  [{ status: "needs_you" }, 0, "Needs you"],
  [{ status: "needs_you", settled: true }, 0, "Needs you"],
  [{ status: "failed" }, 2, "Needs you"],
  [{ status: "interrupted" }, 0, "Needs you"],
  [{ status: "failed", settled: true }, 2, "Settled"],
  [{ status: "waiting" }, 0, "Working"],
  [{ status: "done" }, 2, "Ready for review"],
  [{ status: "stopped", unread: true }, 0, "Ready for review"],
  [{ status: "done", settled: true, unread: true }, 2, "Settled"],
  [{ status: "done" }, 0, "Settled"],
  [{ status: "failed", discarded }, 2, "Settled"],
  [{ status: "failed", pinned: true }, 0, "Pinned"],
  [{ status: "failed", pinned: true, archived: true }, 0, "Archived"],
])("%o with %i files is in %s", (fields, files, group) => {
  expect(groupOf(anAgent(fields, files), false)).toBe(group);
});

test("an agent that was just read keeps its place", () => {
  expect(groupOf(anAgent(), true)).toBe("Ready for review");
});

const agents = [
  anAgent({ id: "early", status: "working", statusAt: "2026-01-01T12:00:00Z" }),
  anAgent({ id: "late", status: "working", statusAt: "2026-01-01T12:00:00.5Z" }),
  anAgent({ id: "hidden" }),
  anAgent({ id: "open" }),
];
const rows = sidebarRows(agents, { justRead: new Set(), collapsed: ["Settled"], openId: "open" });

test("rows are newest first, and a collapsed group shows only the open agent", () => {
  expect(rows.map(({ key }) => key)).toEqual(["Working", "late", "early", "Settled", "open"]);
  expect(rows[3]).toMatchObject({ size: 2, open: false });
});

test("previous and next skip headings and go round", () => {
  expect(neighbour(rows, "early", 1)).toBe("open");
  expect(neighbour(rows, "open", 1)).toBe("late");
  expect(neighbour(rows, "late", -1)).toBe("open");
  expect(neighbour(rows, undefined, 1)).toBe("late");
  expect(neighbour([], undefined, 1)).toBeUndefined();
});

test("the second line says what matters most", () => {
  expect(describeAgent(anAgent({}, 3), "shop")).toBe("shop · 3 files");
  expect(describeAgent(anAgent({ discarded }, 3), "shop")).toBe("Cleaned up · shop");
  expect(describeAgent(anAgent({ status: "stopped" }), "shop")).toBe("Stopped · shop");
  expect(describeAgent(anAgent({ status: "working", activity: "Editing a.go" }, 3), "shop")).toBe("Editing a.go");
  expect(describeAgent(anAgent({ status: "failed", error: { code: "x", message: "It crashed." } }), "shop")).toBe(
    "It crashed.",
  );
});
