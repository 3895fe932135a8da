import { changedFiles, isBusy, isSnoozed, needsYou } from "@/state/agentFacts";
import type { PendingStart } from "@/state/starts";
import type { Agent, Plan, Workspace } from "@sdk";
import {
  addTo,
  findContests,
  findLeaders,
  findUnstartedSteps,
  isContestKey,
  membersByTop,
  showsWhen,
  stepKeyOf,
  type Contest,
  type Shows,
  type UnstartedStep,
} from "./family";
import { isFiltering, matcher, type Filter } from "./filter";

const active = ["Needs you", "Ready for review", "Working", "Paused"] as const;
const putAway = ["Snoozed", "Settled", "Archived"] as const;
export const states = [...active, ...putAway] as const;
export type State = (typeof states)[number];

/** "New" holds what arrives while the rows are held still. It comes last, where it moves nothing. */
export type Group = State | "Pinned" | "New" | `workspace/${string}`;

type OfAgents = { kind: "agent"; key: string; agent: Agent } | { kind: "contest"; key: string; contest: Contest };
type Entry =
  | OfAgents
  | { kind: "start"; key: string; start: PendingStart }
  | { kind: "step"; key: string; unstarted: UnstartedStep };

/** How many rows are nested under one, and whether all of them show. */
export interface Fold {
  size: number;
  open: boolean;
}

interface Nesting {
  depth: number;
  /** The key of the row that it is nested under. */
  under?: string;
  fold?: Fold;
}

export interface Heading {
  kind: "heading";
  key: Group;
  label: string;
  size: number;
  open: boolean;
  /** Whether an agent that needs you is folded away in it. */
  hidesUrgent: boolean;
}

export type SidebarRow = ((Entry & Nesting) | Heading) & { group: Group };

export interface View {
  agents: Agent[];
  /** Those that are under way. */
  plans: readonly Plan[];
  starts: readonly PendingStart[];
  /** For each agent that this window started, the key that its row had until it existed. */
  startedAs: Readonly<Record<string, string>>;
  workspaces: Workspace[];
  justRead: ReadonlySet<string>;
  groupBy: "state" | "workspace";
  collapsed: readonly string[];
  /** The families that the user has folded or unfolded. The others show their unfinished members. */
  unfolded: Readonly<Record<string, boolean>>;
  filter: Filter;
  openId: string | undefined;
  /** Whether the open agent shows its best-of's table. */
  comparing?: boolean;
}

interface Place {
  group: Group;
  /** The lowest comes first. */
  rank: number;
  under?: string;
  shows?: Shows;
}

/** Where each row goes. One that the filter leaves out has null. */
export interface Layout {
  places: ReadonlyMap<string, Place | null>;
  openId: string | undefined;
}

export function stateOf(agent: Agent, justRead: boolean): State {
  if (agent.archived) return "Archived";
  if (isSnoozed(agent)) return "Snoozed";
  if (needsYou(agent)) return "Needs you";
  if (isBusy(agent)) return "Working";
  if (agent.discarded) return "Settled";
  if (agent.pause) return "Paused";
  const worthALook = agent.unread || justRead || changedFiles(agent) > 0;
  return worthALook && !agent.settled ? "Ready for review" : "Settled";
}

export function groupOf(agent: Agent, state: State, groupBy: View["groupBy"]): Group {
  if (agent.pinned && state !== "Archived" && state !== "Snoozed") return "Pinned";
  return groupBy === "state" || putAway.some((each) => each === state) ? state : `workspace/${agent.workspace}`;
}

/** Newest first, by a time that leaves a row alone for as long as it stays in its group. */
function rankOf({ createdAt, statusAt, snoozedUntil }: Agent, group: Group): number {
  if (group === "Snoozed") return Date.parse(snoozedUntil ?? "");
  const outlastsTurns = group === "Pinned" || group === "Working" || group.startsWith("workspace/");
  return -Date.parse(outlastsTurns ? createdAt : statusAt);
}

/** A family is as urgent as its most urgent member, unless the one at its top is out of sight. */
function stateOfFamily(own: State, members: Agent[]): State {
  if (own === "Archived" || own === "Snoozed" || own === "Needs you") return own;
  if (members.some(needsYou)) return "Needs you";
  return members.some(isBusy) ? "Working" : own;
}

// A long plan would push every other agent out of sight.
const stepsShownAtFirst = 3;
// Later than any time, so that steps come after the subagents.
const firstStepRank = 1e15;

/** What a filter finds is listed flat, so that nothing that it finds is folded away. */
export function layOut({ agents, plans, starts, workspaces, justRead, groupBy, filter, openId }: View): Layout {
  const passes = matcher(filter, workspaces);
  const leaders = isFiltering(filter) ? new Map<string, string>() : findLeaders(agents);
  const families = membersByTop(agents, leaders);
  const byId = new Map(agents.map((agent) => [agent.id, agent]));
  const ownState = (agent: Agent) => stateOf(agent, justRead.has(agent.id));
  const places = new Map<string, Place | null>();
  const place = (key: string, agent: Agent, own: State) => {
    const members = families.get(key) ?? [];
    const state = stateOfFamily(own, members);
    const group = groupOf(agent, state, groupBy);
    places.set(key, passes(agent, state) ? { group, rank: rankOf(agent, group) } : null);
    for (const member of members) {
      const rank = member.candidate?.number ?? Date.parse(member.createdAt);
      places.set(member.id, {
        group,
        rank,
        under: leaders.get(member.id),
        shows: showsWhen(member, byId.get(member.parent ?? "")),
      });
    }
  };
  for (const agent of agents) if (!leaders.has(agent.id)) place(agent.id, agent, ownState(agent));
  for (const { key, first, candidates } of findContests(agents, leaders)) {
    const held = candidates.map(ownState);
    place(key, first, states.find((state) => held.includes(state)) ?? "Settled");
  }
  for (const { key, parent, place } of isFiltering(filter) ? [] : findUnstartedSteps(agents, plans)) {
    const group = places.get(parent)?.group;
    const shows = place < stepsShownAtFirst ? "unless folded" : "if unfolded";
    if (group) places.set(key, { group, rank: firstStepRank + place, under: parent, shows });
  }
  for (const { key, at, failure, request } of starts) {
    const state = failure ? "Needs you" : "Working";
    const group: Group = groupBy === "state" ? state : `workspace/${request.workspace}`;
    places.set(key, { group, rank: -Date.parse(at) });
  }
  return { places, openId };
}

type Placed = Entry & Place;

function placeEntries(view: View, { places }: Layout): Placed[] {
  const leaders = new Map([...places].flatMap(([key, place]) => (place?.under ? [[key, place.under] as const] : [])));
  const entries: Entry[] = [
    ...view.agents.map((agent) => ({ kind: "agent" as const, key: agent.id, agent })),
    ...findContests(view.agents, leaders).map((contest) => ({ kind: "contest" as const, key: contest.key, contest })),
    ...view.starts.map((start) => ({ kind: "start" as const, key: start.key, start })),
    ...findUnstartedSteps(view.agents, view.plans).map((unstarted) => ({
      kind: "step" as const,
      key: unstarted.key,
      unstarted,
    })),
  ];
  return entries.flatMap((entry): Placed | [] => {
    const earlierKey = view.startedAs[entry.key] ?? (entry.kind === "agent" ? stepKeyOf(entry.agent) : undefined);
    const known = places.get(places.has(entry.key) ? entry.key : (earlierKey ?? ""));
    if (known) return { ...entry, ...known };
    if (known === null || entry.kind === "step") return [];
    const since = entry.kind === "start" ? entry.start.at : agentOf(entry).createdAt;
    return { ...entry, group: "New", rank: Date.parse(since) };
  });
}

/** Empty groups are left out. A collapsed one still shows the agent that is open, and whatever a filter finds. */
export function sidebarRows(view: View, layout: Layout = layOut(view)): SidebarRow[] {
  const entries = placeEntries(view, layout).sort((a, b) => a.rank - b.rank || a.key.localeCompare(b.key));
  const [tops, below] = [new Map<Group, Placed[]>(), new Map<string, Placed[]>()];
  for (const entry of entries) {
    if (entry.under) addTo(below, entry.under, entry);
    else addTo(tops, entry.group, entry);
  }
  const within = (entry: Placed, test: (entry: Placed) => boolean): boolean =>
    test(entry) || (below.get(entry.key) ?? []).some((member) => within(member, test));
  const isOpen = ({ key }: Placed) => key === layout.openId;
  // A best-of's own row stands for its candidates while their table is shown.
  const opensTo = (entry: Placed) => isOpen(entry) && !(view.comparing && entry.under && isContestKey(entry.under));

  const unfold = (entry: Placed, depth: number, groupOpen: boolean): SidebarRow[] => {
    const members = below.get(entry.key) ?? [];
    const chosen = view.unfolded[entry.key];
    const shows = (member: Placed) =>
      opensTo(member) || (groupOpen && (member.shows === "always" || (chosen ?? member.shows === "unless folded")));
    const shown = members.filter((member) => within(member, shows));
    const fold = members.length > 0 ? { size: members.length, open: shown.length === members.length } : undefined;
    return [{ ...entry, depth, fold }, ...shown.flatMap((member) => unfold(member, depth + 1, groupOpen))];
  };
  return inOrder([...tops.keys()], view.workspaces).flatMap(([group, label]): SidebarRow[] => {
    const all = tops.get(group) ?? [];
    const open = isFiltering(view.filter) || !view.collapsed.includes(group);
    const hidesUrgent =
      !open && all.some((top) => within(top, (each) => each.kind === "agent" && needsYou(each.agent)));
    const shown = open ? all : all.filter((top) => within(top, isOpen));
    return [
      { kind: "heading", key: group, group, label, size: all.length, open, hidesUrgent },
      ...shown.flatMap((top) => unfold(top, 0, open || view.unfolded[top.key] === true)),
    ];
  });
}

function inOrder(groups: Group[], workspaces: Workspace[]): [Group, label: string][] {
  const named = (names: readonly Group[]) =>
    names.filter((name) => groups.includes(name)).map((name): [Group, string] => [name, name]);
  const nameOf = (group: Group) => workspaces.find(({ id }) => group === `workspace/${id}`)?.name;
  const ofWorkspaces = groups
    .filter((group) => group.startsWith("workspace/"))
    .map((group): [Group, string] => [group, nameOf(group) ?? "Removed workspace"])
    .sort((a, b) => a[1].localeCompare(b[1]) || a[0].localeCompare(b[0]));
  return [...named(["Pinned", ...active]), ...ofWorkspaces, ...named([...putAway, "New"])];
}

export function agentsIn(rows: SidebarRow[]): Agent[] {
  return rows.flatMap((row) => (row.kind === "agent" ? [row.agent] : []));
}

function agentOf(entry: OfAgents): Agent {
  return entry.kind === "agent" ? entry.agent : entry.contest.first;
}

/** The agents that the rows open. A best-of's row opens its first candidate. */
export function stopsIn(rows: SidebarRow[]): Agent[] {
  return [...new Set(rows.flatMap((row) => (row.kind === "agent" || row.kind === "contest" ? [agentOf(row)] : [])))];
}

/** The agent one step up or down from the open one, going round at the ends. */
export function neighbour(agents: Agent[], openId: string | undefined, step: 1 | -1): Agent | undefined {
  const index = agents.findIndex(({ id }) => id === openId);
  return index < 0 ? agents.at(step === 1 ? 0 : -1) : agents.at((index + step) % agents.length);
}

/** The agents from one row to another, in either direction. */
export function between(rows: SidebarRow[], from: string | undefined, to: string): Agent[] {
  const end = rows.findIndex(({ key }) => key === to);
  const found = rows.findIndex(({ key }) => key === from);
  const start = found < 0 ? end : found;
  return agentsIn(rows.slice(Math.min(start, end), Math.max(start, end) + 1));
}
