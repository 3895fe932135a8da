import { allAgents, useAgents, useAgentsWhere } from "@/state/agents";
import { openAgent } from "@/state/commands";
import { loadedPlans, usePlans } from "@/state/planQueries";
import { prefer, usePreferences } from "@/state/preferences";
import { parseRoute, useRoute, type Route } from "@/state/route";
import { useStarts } from "@/state/starts";
import { useWorkspaces } from "@/state/workspaces";
import type { Agent } from "@sdk";
import { useMemo } from "react";
import { create } from "zustand";
import { runsPlan } from "./family";
import { noFilter, type Filter } from "./filter";
import { agentsIn, between, layOut, sidebarRows, type Group, type Layout, type SidebarRow, type View } from "./groups";

interface Inbox {
  filter: Filter;
  filterShown: boolean;
  selected: ReadonlySet<string>;
  unfolded: View["unfolded"];
  /** The row from which Shift selects. */
  anchor?: string;
  /** The row that has the list's one tab stop. */
  cursor?: string;
  /** What is to take the focus once it is drawn. */
  focusWanted?: "list" | "filter";
  /** Set while the pointer is over the list. */
  held?: Layout;
  /** The agents that the snooze dialog is open for. */
  snoozing?: Agent[];
}

export const useInbox = create<Inbox>(() => ({
  filter: noFilter,
  filterShown: false,
  selected: new Set(),
  unfolded: {},
}));

export function isComparing(route: Route): boolean {
  return route.screen === "agent" && route.view === "best-of";
}

export function currentView(): View {
  const { groupBy, collapsedGroups: collapsed } = usePreferences.getState();
  const { starts, startedAs } = useStarts.getState();
  const { justRead } = useAgents.getState();
  const { filter, unfolded } = useInbox.getState();
  const workspaces = useWorkspaces.getState();
  const agents = allAgents();
  return {
    agents,
    plans: loadedPlans(agents.filter(runsPlan)),
    starts,
    startedAs,
    workspaces,
    justRead,
    groupBy,
    collapsed,
    unfolded,
    filter,
    openId: openAgent()?.id,
    comparing: isComparing(parseRoute(location.hash)),
  };
}

export function currentRows(): SidebarRow[] {
  return sidebarRows(currentView(), useInbox.getState().held);
}

export function useRows(openId: string | undefined): SidebarRow[] {
  const { byId, justRead } = useAgents();
  const { starts, startedAs } = useStarts();
  const { groupBy, collapsedGroups: collapsed } = usePreferences();
  const { filter, unfolded, held } = useInbox();
  const comparing = isComparing(useRoute());
  const workspaces = useWorkspaces();
  const plans = usePlans(useAgentsWhere(runsPlan));
  return useMemo(() => {
    const agents = Array.from(byId.values(), ({ agent }) => agent);
    const view = { agents, plans, starts, startedAs, workspaces, justRead, groupBy, collapsed, unfolded, filter };
    return sidebarRows({ ...view, openId, comparing }, held);
  }, [
    byId,
    plans,
    starts,
    startedAs,
    workspaces,
    justRead,
    groupBy,
    collapsed,
    unfolded,
    filter,
    openId,
    comparing,
    held,
  ]);
}

// A pointer that has lain still for this long is aiming at nothing.
const restMs = 10_000;
// Time for the user's own change to come back from the daemon and move its rows.
const answerMs = 1_000;
let resting: ReturnType<typeof setTimeout> | undefined;
let freeUntil = 0;

/** Keeps every row in its place, so that a click lands where it was aimed. What the rows say stays live. */
export function holdRows(): void {
  if (Date.now() < freeUntil) return;
  clearTimeout(resting);
  resting = setTimeout(releaseRows, restMs);
  if (!useInbox.getState().held) useInbox.setState({ held: layOut(currentView()) });
}

export function releaseRows(): void {
  clearTimeout(resting);
  if (useInbox.getState().held) useInbox.setState({ held: undefined });
}

/** For a move that the user asked for, and so expects to see. */
export function letRowsMove(): void {
  freeUntil = Date.now() + answerMs;
  releaseRows();
}

export function setFilter(parts: Partial<Filter>): void {
  useInbox.setState(({ filter }) => ({ filter: { ...filter, ...parts }, held: undefined }));
}

export function showFilter(): void {
  prefer({ showSidebar: true });
  useInbox.setState({ filterShown: true, focusWanted: "filter" });
}

/** A filter that is out of sight would hide agents unnoticed, so it is cleared too. */
export function hideFilter(): void {
  useInbox.setState({ filterShown: false, filter: noFilter, held: undefined });
}

export function groupAgentsBy(groupBy: View["groupBy"]): void {
  releaseRows();
  prefer({ groupBy });
}

export function setGroupOpen(group: Group, open: boolean): void {
  const others = usePreferences.getState().collapsedGroups.filter((other) => other !== group);
  prefer({ collapsedGroups: open ? others : [...others, group] });
}

export function setFamilyOpen(key: string, open: boolean): void {
  useInbox.setState(({ unfolded }) => ({ unfolded: { ...unfolded, [key]: open } }));
}

export function focusList(cursor = useInbox.getState().cursor): void {
  prefer({ showSidebar: true });
  useInbox.setState({ cursor, focusWanted: "list" });
}

export function select(agents: Agent[]): void {
  useInbox.setState({ selected: new Set(agents.map(({ id }) => id)) });
}

export function toggleSelected(id: string): void {
  const selected = new Set(useInbox.getState().selected);
  if (!selected.delete(id)) selected.add(id);
  useInbox.setState({ selected, anchor: id });
}

export function selectTo(key: string): void {
  const anchor = useInbox.getState().anchor ?? openAgent()?.id ?? key;
  useInbox.setState({ anchor });
  select(between(currentRows(), anchor, key));
}

/** Only rows that are listed count, so that nothing is done to one that a filter or a folded group hides. */
export function selectedIn(rows: SidebarRow[], selected: ReadonlySet<string>): Agent[] {
  return agentsIn(rows).filter(({ id }) => selected.has(id));
}

export function selectedAgents(): Agent[] {
  const { selected } = useInbox.getState();
  return selected.size === 0 ? [] : selectedIn(currentRows(), selected);
}
