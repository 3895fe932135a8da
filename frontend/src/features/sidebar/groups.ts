import { changedFiles, isBusy, isSnoozed, needsYou } from "@/state/agentFacts";
import type { PendingStart } from "@/state/starts";
import type { Agent, Workspace } from "@sdk";
import { isFiltering, matcher, type Filter } from "./filter";

const active = ["Needs you", "Ready for review", "Working", "Paused"] as const;
const putAway = ["Snoozed", "Settled", "Archived"] as const;
export const states = [...active, ...putAway] as const;
export type State = (typeof states)[number];

/** "New" holds what arrives while the rows are held still. It comes last, where it moves nothing. */
export type Group = State | "Pinned" | "New" | `workspace/${string}`;

type Entry = { kind: "agent"; key: string; agent: Agent } | { kind: "start"; key: string; start: PendingStart };

export interface Heading {
  kind: "heading";
  key: Group;
  label: string;
  size: number;
  open: boolean;
  /** Whether an agent that needs you is folded away in it. */
  hidesUrgent: boolean;
}

export type SidebarRow = (Entry | Heading) & { group: Group };

export interface View {
  agents: Agent[];
  starts: readonly PendingStart[];
  /** For each agent that this window started, the key that its row had until it existed. */
  startedAs: Readonly<Record<string, string>>;
  workspaces: Workspace[];
  justRead: ReadonlySet<string>;
  groupBy: "state" | "workspace";
  collapsed: readonly string[];
  filter: Filter;
  openId: string | undefined;
}

interface Place {
  group: Group;
  /** The lowest comes first. */
  rank: number;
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

export function layOut({ agents, starts, workspaces, justRead, groupBy, filter, openId }: View): Layout {
  const passes = matcher(filter, workspaces);
  const places = new Map<string, Place | null>();
  for (const agent of agents) {
    const state = stateOf(agent, justRead.has(agent.id));
    const group = groupOf(agent, state, groupBy);
    places.set(agent.id, passes(agent, state) ? { group, rank: rankOf(agent, group) } : null);
  }
  for (const { key, at, failure, request } of starts) {
    const state = failure ? "Needs you" : "Working";
    const group: Group = groupBy === "state" ? state : `workspace/${request.workspace}`;
    places.set(key, { group, rank: -Date.parse(at) });
  }
  return { places, openId };
}

/** Empty groups are left out. A collapsed one still shows the agent that is open, and whatever a filter finds. */
export function sidebarRows(view: View, { places, openId }: Layout = layOut(view)): SidebarRow[] {
  const entries: Entry[] = [
    ...view.agents.map((agent) => ({ kind: "agent" as const, key: agent.id, agent })),
    ...view.starts.map((start) => ({ kind: "start" as const, key: start.key, start })),
  ];
  const members = new Map<Group, (Entry & Place)[]>();
  for (const entry of entries) {
    const known = places.get(places.has(entry.key) ? entry.key : (view.startedAs[entry.key] ?? ""));
    if (known === null) continue;
    const place = known ?? {
      group: "New",
      rank: Date.parse(entry.kind === "agent" ? entry.agent.createdAt : entry.start.at),
    };
    if (!members.has(place.group)) members.set(place.group, []);
    members.get(place.group)?.push({ ...entry, ...place });
  }
  return inOrder([...members.keys()], view.workspaces).flatMap(([group, label]): SidebarRow[] => {
    const all = members.get(group) ?? [];
    const open = isFiltering(view.filter) || !view.collapsed.includes(group);
    const hidesUrgent = !open && all.some((entry) => entry.kind === "agent" && needsYou(entry.agent));
    const shown = open ? all : all.filter(({ key }) => key === openId);
    return [
      { kind: "heading", key: group, group, label, size: all.length, open, hidesUrgent },
      ...shown.sort((a, b) => a.rank - b.rank || a.key.localeCompare(b.key)),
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
