import { anAgent } from "@/state/samples";
import type { Agent, Check, Plan, Step } from "@sdk";
import { expect, test } from "vitest";
import { noFilter } from "./filter";
import { layOut, sidebarRows, type Layout, type View } from "./groups";
import { describeContest, describeParallel } from "./parallel";

const at = (minute: number) => `2026-01-01T12:${minute + 10}:00Z`;
const under = (parent: string, id: string, minute: number, fields: Partial<Agent>, files = 0) =>
  anAgent({ id, title: id, parent, subagent: { depth: 1 }, createdAt: at(minute), ...fields }, files);

function viewOf(agents: Agent[], more: Partial<View> = {}): View {
  const nothing = {
    plans: [],
    starts: [],
    startedAs: {},
    workspaces: [],
    justRead: new Set<string>(),
    collapsed: [],
    unfolded: {},
  };
  return { ...nothing, agents, groupBy: "state", filter: noFilter, openId: undefined, ...more };
}

function outline(agents: Agent[], more: Partial<View> = {}, held?: Layout): string[] {
  return sidebarRows(viewOf(agents, more), held).map((row) =>
    row.kind === "heading" ? `${row.label} ${row.size}` : "-".repeat(row.depth) + row.key,
  );
}

const parent = anAgent({ id: "parent", status: "waiting", overseeing: true });
const merged = under("parent", "merged", 1, { settled: true }, 2);
const working = under("parent", "working", 2, { status: "working" });
const family = [working, parent, under("parent", "unmerged", 3, {}, 1), merged];
const asking = under("merged", "asking", 4, { status: "needs_you" });

test("subagents nest oldest first, and those with nothing left are folded away", () => {
  expect(outline(family)).toEqual(["Working 1", "parent", "-working", "-unmerged"]);
  expect(outline(family, { unfolded: { parent: true } })).toEqual([
    "Working 1",
    "parent",
    "-merged",
    "-working",
    "-unmerged",
  ]);
  expect(outline(family, { unfolded: { parent: false } })).toEqual(["Working 1", "parent"]);
});

test("no fold hides a subagent that needs you or is open", () => {
  const unfolded = { parent: false, merged: false };
  expect(outline([...family, asking], { unfolded })).toEqual(["Needs you 1", "parent", "-merged", "--asking"]);
  expect(outline(family, { openId: "merged", collapsed: ["Working"] })).toEqual(["Working 1", "parent", "-merged"]);
});

test("a failed subagent is shown, but is its parent's to deal with", () => {
  expect(outline([parent, under("parent", "failed", 1, { status: "failed" })])).toEqual([
    "Working 1",
    "parent",
    "-failed",
  ]);
});

test("one that is filed apart, has lost its parent or is found by a filter stands alone", () => {
  expect(outline([parent, { ...working, pinned: true }, { ...merged, archived: true }])).toEqual([
    ...["Pinned 1", "working", "Working 1", "parent", "Archived 1", "merged"],
  ]);
  expect(outline([working])).toEqual(["Working 1", "working"]);
  expect(outline(family, { filter: { ...noFilter, text: "unmerged" } })).toEqual(["Ready for review 1", "unmerged"]);
});

test("rows under the pointer stay while a subagent finishes", () => {
  const held = layOut(viewOf([parent, working]));
  const later = [parent, { ...working, status: "done" as const }];
  expect(outline(later, {}, held)).toEqual(["Working 1", "parent", "-working"]);
  expect(outline(later)).toEqual(["Working 1", "parent"]);
});

const step = (id: string, fields: Partial<Step> = {}): Step => ({
  id,
  prompt: id,
  state: "waiting",
  files: 0,
  ...fields,
});
const planned = (...steps: Step[]): { plans: Plan[] } => ({
  plans: [{ agent: "parent", revision: 1, state: "running", steps }],
});

test("the next three steps that have not started follow the subagents", () => {
  const view = planned(
    step("w", { state: "working", agent: "working" }),
    step("s", { state: "skipped" }),
    ...["a", "b", "c", "d"].map((id) => step(id)),
  );
  const shown = ["Working 1", "parent", "-working", "-step/parent/a", "-step/parent/b", "-step/parent/c"];
  expect(outline([parent, working], view)).toEqual(shown);
  expect(outline([parent, working], { ...view, unfolded: { parent: true } })).toEqual([...shown, "-step/parent/d"]);
  expect(outline([parent, working], { ...view, unfolded: { parent: false } })).toEqual(["Working 1", "parent"]);
  expect(outline([parent], { ...view, filter: { ...noFilter, text: parent.title } })).toEqual(["Working 1", "parent"]);
});

test("a subagent takes the row of its step, also under the pointer, where a new step moves nothing", () => {
  const held = layOut(viewOf([parent], planned(step("a"), step("b"))));
  const begun = [parent, { ...working, subagent: { depth: 1, step: "b" } }];
  const later = planned(step("new"), step("a"), step("b"));
  expect(outline(begun, later, held)).toEqual(["Working 1", "parent", "-step/parent/a", "-working"]);
  expect(outline(begun, later)).toEqual(["Working 1", "parent", "-working", "-step/parent/new", "-step/parent/a"]);
});

test("no fold hides a subagent whose step is held", () => {
  const holding: Agent = { ...parent, plan: { state: "held", steps: 1, finished: 0, held: ["held"] } };
  expect(outline([holding, under("parent", "held", 1, {})], { unfolded: { parent: false } })).toContain("-held");
});

const check = (fields: Partial<Check>): Check => ({
  ...{ id: "c", name: "test", root: "/shop", command: "make", tree: "t", state: "passed", passed: false },
  ...fields,
});
const [passes, fails] = [[check({ passed: true })], [check({ state: "failed" })]];
const entrant = (number: number, fields: Partial<Agent> = {}, picked = false) =>
  anAgent({ id: `c${number}`, candidate: { group: "g", number, of: 3, picked }, ...fields }, 1);

test("a best-of is one row until a pick, and then the rest fold under the one picked", () => {
  const open = [entrant(2, { status: "working" }), entrant(1)];
  expect(outline(open, { openId: "c1", comparing: true })).toEqual(["Working 1", "best-of/g"]);
  expect(outline(open, { openId: "c1" })).toEqual(["Working 1", "best-of/g", "-c1"]);
  const decided = [entrant(1, { discarded: { operation: "o", at: "", automatic: false } }), entrant(2, {}, true)];
  expect(outline(decided)).toEqual(["Ready for review 1", "c2"]);
  expect(outline(decided, { unfolded: { c2: true } })).toEqual(["Ready for review 1", "c2", "-c1"]);
});

test("a best-of's row says how it stands", () => {
  const say = (...each: Partial<Agent>[]) => describeContest(each.map((fields, index) => entrant(index + 1, fields)));
  expect(say({ checks: passes }, { checks: passes }, { checks: fails })).toBe("Best of 3 · 2 pass checks");
  expect(say({ checks: fails }, { checks: fails })).toBe("Best of 3 · none pass checks");
  expect(say({ checks: passes }, { status: "working" })).toBe("Best of 3 · 1 working");
  expect(say({}, {})).toBe("Best of 3 · ready to pick");
});

const plan = { state: "running", steps: 4, finished: 2 } as const;
const sentBack = { id: "l", state: "sent_back", detail: "Sent back" } as const;

test.each<[Partial<Agent>, string | undefined]>([
  [{ checks: passes }, "checks pass"],
  [{ checks: fails }, "test failed"],
  [{ checks: [check({ state: "failed", stale: true })] }, "checks stale"],
  [{ checks: passes, status: "working" }, undefined],
  [{ checks: fails, status: "failed" }, undefined],
  [{ plan, status: "waiting", overseeing: true }, "Plan · 2 of 4 steps done"],
  [{ plan: { ...plan, skipped: 1 }, status: "waiting", overseeing: true }, "Plan · 1 of 4 steps done, 1 skipped"],
  [{ plan, status: "needs_you", overseeing: true }, undefined],
  [{ plan: { ...plan, state: "done" }, checks: passes }, "checks pass"],
  [{ landing: { id: "l", state: "landed", detail: "Landed on main" }, checks: passes }, "Landed on main"],
  [{ landing: sentBack, checks: [check({ stale: true })] }, "Sent back"],
  [{ landing: sentBack, checks: passes }, "checks pass"],
])("the row of %o remarks %s", (fields, text) => {
  expect(describeParallel(anAgent(fields))?.text).toBe(text);
});
