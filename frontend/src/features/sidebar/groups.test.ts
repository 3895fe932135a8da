import { anAgent } from "@/state/samples";
import type { PendingStart } from "@/state/starts";
import type { Agent, Workspace } from "@sdk";
import { expect, test } from "vitest";
import { noFilter } from "./filter";
import { agentsIn, between, groupOf, layOut, neighbour, sidebarRows, stateOf, type Group, type View } from "./groups";

const discarded = { operation: "o", at: "", automatic: true };
const stall = { kind: "silent", since: "", detail: "No output for 10 minutes" } as const;
const at = (minute: number) => `2026-01-01T12:${minute + 10}:00Z`;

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
  [{ status: "needs_you", pinned: true, snoozedUntil: at(0) }, 0, "Snoozed"],
  [{ status: "failed", pinned: true, archived: true }, 0, "Archived"],
])("%o with %i files is in %s", (fields, files, group) => {
  const agent = anAgent(fields, files);
  expect(groupOf(agent, stateOf(agent, false), "state")).toBe(group);
});

test("an agent that was just read keeps its place", () => {
  expect(stateOf(anAgent(), true)).toBe("Ready for review");
});

const early = anAgent({ id: "early", status: "working", createdAt: at(1) });
const late = anAgent({ id: "late", status: "working", createdAt: at(2), workspace: "api" });
const rest = [anAgent({ id: "hidden", title: "Needle" }), anAgent({ id: "open" })];
const view: View = {
  agents: [early, late, ...rest],
  starts: [],
  unfolded: {},
  plans: [],
  startedAs: {},
  workspaces: [{ id: "w", name: "Shop" } as Workspace, { id: "api", name: "API" } as Workspace],
  justRead: new Set(),
  groupBy: "state",
  collapsed: ["Settled"],
  filter: noFilter,
  openId: "open",
};
const keys = (...given: Parameters<typeof sidebarRows>) => sidebarRows(...given).map(({ key }) => key);
const rows = sidebarRows(view);

test("rows are newest first, and a collapsed group shows only the open agent or what a filter finds", () => {
  expect(keys(view)).toEqual(["Working", "late", "early", "Settled", "open"]);
  expect(rows[3]).toMatchObject({ size: 2, open: false });
  expect(keys({ ...view, filter: { ...noFilter, text: "needle" } })).toEqual(["Settled", "hidden"]);
});

test("no row moves when an agent edits, takes its next message or is renamed", () => {
  const busier = anAgent({ ...early, activity: "Editing", title: "Other", turns: 2, statusAt: at(9), unread: true }, 4);
  expect(keys({ ...view, agents: [busier, late, ...rest] })).toEqual(keys(view));
});

test("by workspace, rows stay where they are whatever their state, and a folded group tells of one that needs you", () => {
  const byWorkspace: View = { ...view, groupBy: "workspace" };
  const order = ["workspace/api", "late", "workspace/w", "early", "Settled", "open"];
  const agents: Agent[] = [{ ...early, status: "failed", statusAt: at(9) }, late, ...rest];
  expect([keys(byWorkspace), keys({ ...byWorkspace, agents })]).toEqual([order, order]);
  const folded = sidebarRows({ ...byWorkspace, agents, collapsed: ["workspace/w"] })[2];
  expect(folded).toMatchObject({ label: "Shop", hidesUrgent: true });
});

test("held rows keep their places, a started agent takes its pending row's, and others come last", () => {
  const starts = [{ key: "start", at: at(3), request: { workspace: "w" } } as PendingStart];
  const held = layOut({ ...view, starts });
  const agents = [
    anAgent({ ...early, status: "failed" }),
    late,
    ...rest,
    anAgent({ id: "mine" }),
    anAgent({ id: "new" }),
  ];
  const later = { ...view, agents, startedAs: { mine: "start" }, openId: "late" };
  expect(keys(later, held)).toEqual(["Working", "mine", "late", "early", "Settled", "open", "New", "new"]);
});

test("previous, next and a range skip headings", () => {
  const next = (from: string | undefined, step: 1 | -1) => neighbour(agentsIn(rows), from, step)?.id;
  expect([next("early", 1), next("open", 1), next("late", -1), next(undefined, 1)]).toEqual([
    "open",
    "late",
    "open",
    "late",
  ]);
  expect(neighbour([], undefined, 1)).toBeUndefined();
  expect(between(rows, "open", "early").map(({ id }) => id)).toEqual(["early", "open"]);
  expect(between(rows, "gone", "late").map(({ id }) => id)).toEqual(["late"]);
});
