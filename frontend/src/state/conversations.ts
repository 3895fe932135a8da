import type { DaemonEvent, ItemList } from "@sdk";
import { create } from "zustand";
import { api } from "./connection";
import { applyEvents, entriesFromPage, prependPage, type Entry } from "./entries";
import { tiledAgents } from "./tiles";

export interface Conversation {
  /** Undefined until the latest page has arrived. */
  entries?: readonly Entry[];
  /** The first item number of each page that was read. */
  pageStarts: readonly number[];
  error?: unknown;
}

const pageSize = 100;
const maxPageSize = 1000;
const maxCached = 6;
const unloaded: Conversation = { pageStarts: [] };

/** The conversations that were opened last, in that order. Events for any other are dropped. */
const useConversations = create<ReadonlyMap<string, Conversation>>(() => new Map());

/** For each page in flight, the events that it may not include. */
const missedEvents = new Map<string, DaemonEvent[]>();

export function useConversation(id: string): Conversation {
  return useConversations((all) => all.get(id) ?? unloaded);
}

export function conversation(id: string): Conversation | undefined {
  return useConversations.getState().get(id);
}

function update(id: string, change: (current: Conversation) => Partial<Conversation>): void {
  const current = conversation(id);
  if (current) useConversations.setState((all) => new Map(all).set(id, { ...current, ...change(current) }), true);
}

export async function openConversation(id: string): Promise<void> {
  const current = conversation(id) ?? unloaded;
  const tiled = tiledAgents();
  const others = [...useConversations.getState()]
    .filter(([other]) => other !== id)
    .filter(([other], index, all) => index > all.length - maxCached || tiled.includes(other));
  useConversations.setState(new Map([...others, [id, current]]), true);
  if (!current.entries) await loadPage(id, { limit: pageSize }, (_, page, missed) => entriesFromPage(page, missed));
}

export function hasOlder({ entries }: Conversation): boolean {
  return (entries?.[0]?.item.number ?? 1) > 1;
}

/** Reads one page, made long enough for the items that are wanted if it can be. */
export async function loadOlder(id: string, wanted = 0): Promise<void> {
  const current = conversation(id);
  if (!current || !hasOlder(current)) return;
  await loadPage(
    id,
    { before: current.entries?.[0]?.item.number, limit: Math.min(pageSize + wanted, maxPageSize) },
    (held, page, missed) => held && prependPage(held, page, missed),
  );
}

type Merge = (held: Conversation["entries"], page: ItemList, missed: DaemonEvent[]) => Conversation["entries"];

async function loadPage(id: string, query: { before?: number; limit: number }, merge: Merge): Promise<void> {
  if (missedEvents.has(id)) return;
  const missed: DaemonEvent[] = [];
  missedEvents.set(id, missed);
  try {
    const page = await api().items(id, query);
    update(id, ({ entries, pageStarts }) => ({
      entries: merge(entries, page, missed),
      pageStarts: [...pageStarts, page.items[0]?.number ?? 1],
      error: undefined,
    }));
  } catch (error) {
    update(id, () => ({ error }));
  } finally {
    missedEvents.delete(id);
  }
}

export function applyConversationEvents(events: DaemonEvent[]): void {
  const itemEvents = events.filter(({ kind }) => kind === "item.updated" || kind === "item.appended");
  for (const event of itemEvents) missedEvents.get(event.agentId ?? "")?.push(event);
  for (const [id, { entries }] of useConversations.getState()) {
    const own = itemEvents.filter(({ agentId }) => agentId === id);
    if (entries && own.length > 0) update(id, () => ({ entries: applyEvents(entries, own) }));
  }
}
