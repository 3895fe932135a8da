import { anAgent } from "@/state/samples";
import type { Agent } from "@sdk";
import { expect, test } from "vitest";
import { describeAgent, describeHeld, groupOf, neighbour, sidebarRows, type Group } from "./groups";

const discarded = { operation: "o", at: "", automatic: true };
const stall = { kind: "silent", since: "", detail: "No output for 10 minutes" } as const;

test.each<[Partial<Agent>, number, Group]>([
  [{ status: "needs_you" }, 0, "Needs you"],
  [{ status: "needs_you", settled: true }, 0, "Needs you"],
  [{ status: "failed" }, 2, "Needs you"],
  [{ status: "interrupted" }, 0, "Needs you"],
  [{ status: "failed", settled: true }, 2, "Settled"],
  [{ status: "waiting" }, 0, "Working"],
  [{ status: "working", stall }, 0, "Needs you"],
  [{ status: "needs_you", pause: { reason: "daily_budget" } }, 0, "Needs you"],
  [{ status: "stopped", pause: { reason: "user" } }, 2, "Paused"],
  [{ status: "waiting", pause: { reason: "outage", resumeAt: "2026-01-01T13:00:00Z" }, settled: true }, 0, "Paused"],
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
  expect(describeAgent(anAgent({ status: "stopped", pause: { reason: "user" } }), "shop")).toBe("Paused · shop");
  expect(describeAgent(anAgent({ status: "working", activity: "Thinking", stall }), "shop")).toBe(
    "Stalled · No output for 10 minutes",
  );
  expect(describeAgent(anAgent({ status: "stopped" }), "shop")).toBe("Stopped · shop");
  expect(describeAgent(anAgent({ status: "working", activity: "Editing a.go" }, 3), "shop")).toBe("Editing a.go");
  expect(describeAgent(anAgent({ status: "failed", error: { code: "x", message: "It crashed." } }), "shop")).toBe(
    "It crashed.",
  );
});

test("the offer to continue counts paused and interrupted agents that were not put away", () => {
  const paused = anAgent({ status: "stopped", pause: { reason: "user" } });
  const interrupted = anAgent({ status: "interrupted" });
  const others = [anAgent({ status: "stopped" }), { ...paused, archived: true }, { ...interrupted, settled: true }];
  expect(describeHeld([paused, paused, interrupted, ...others])).toBe("2 paused, 1 interrupted");
  expect(describeHeld(others)).toBe("");
});
