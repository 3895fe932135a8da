import type { Agent, AgentState, DaemonEvent, UpdateAgent } from "@sdk";
import { create } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { api } from "./connection";

interface Agents {
  /** Every agent, archived ones included, each with the cursor at which it was last read. */
  byId: ReadonlyMap<string, AgentState>;
  /** Agents that were just marked read by being opened. They keep their place in the sidebar for now. */
  justRead: ReadonlySet<string>;
}

export const useAgents = create<Agents>(() => ({ byId: new Map(), justRead: new Set() }));

export function allAgents(): Agent[] {
  return Array.from(useAgents.getState().byId.values(), ({ agent }) => agent);
}

export function useAgent(id: string | undefined): Agent | undefined {
  return useAgents(({ byId }) => (id ? byId.get(id)?.agent : undefined));
}

export function useAgentsWhere(test: (agent: Agent) => boolean): Agent[] {
  return useAgents(useShallow(({ byId }) => Array.from(byId.values(), ({ agent }) => agent).filter(test)));
}

/** Lists, answers and events race one another, so for each agent the greatest cursor wins. */
export function storeAgents(states: AgentState[]): void {
  if (states.length === 0) return;
  const byId = new Map(useAgents.getState().byId);
  for (const state of states) {
    const { id, unread } = state.agent;
    const before = byId.get(id);
    if (state.cursor <= (before?.cursor ?? -1)) continue;
    byId.set(id, state);
    if (before?.agent.unread && !unread) keptUnread.delete(id);
  }
  useAgents.setState({ byId });
}

export function applyAgentEvents(events: DaemonEvent[]): void {
  storeAgents(
    events.flatMap(({ kind, agent, cursor }) => (kind === "agent.updated" && agent ? [{ agent, cursor }] : [])),
  );
}

export async function loadAgents(): Promise<void> {
  let before: string | undefined;
  do {
    const { agents, cursor, next } = await api().agents({ archived: "all", limit: 500, before });
    storeAgents(agents.map((agent) => ({ agent, cursor })));
    before = next;
  } while (before);
}

/** Shows a mutation's answer without waiting for its event. */
export async function stored(call: Promise<AgentState>): Promise<Agent> {
  const state = await call;
  storeAgents([state]);
  return state.agent;
}

export function updateAgent(id: string, update: UpdateAgent): Promise<Agent> {
  return stored(api().updateAgent(id, update));
}

/** Agents that the user marked unread. Being on screen does not read them; being opened again does. */
const keptUnread = new Set<string>();

/** For an agent that is on screen. */
export async function markRead(id: string): Promise<void> {
  if (keptUnread.has(id)) return;
  useAgents.setState(({ justRead }) => ({ justRead: new Set(justRead).add(id) }));
  await updateAgent(id, { unread: false });
}

export function markUnread(id: string): Promise<Agent> {
  keptUnread.add(id);
  return updateAgent(id, { unread: true });
}

export function readOnOpening(id: string): void {
  // A failure leaves it unread, which is true and needs no message.
  if (keptUnread.delete(id)) markRead(id).catch(() => undefined);
}

/** Lets agents that were read move to their own group, except the one that is open. */
export function releaseRead(openId: string | undefined): void {
  const { justRead } = useAgents.getState();
  const kept = [...justRead].filter((id) => id === openId);
  if (kept.length < justRead.size) useAgents.setState({ justRead: new Set(kept) });
}
