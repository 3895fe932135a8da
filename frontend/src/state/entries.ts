import type { DaemonEvent, Item, ItemList } from "@sdk";
import { appendToBlocks } from "./blocks";

/** An item as the conversation holds it. A list of entries has no gaps in its numbers. */
export interface Entry {
  item: Item;
  /** The item includes every event up to this one. Pages are read at different times, so each entry has its own. */
  cursor: number;
  /** The text of a message or a thought, in pieces that are parsed and drawn separately. */
  blocks: readonly string[];
}

function toEntry(item: Item, cursor: number): Entry {
  const isMarkdown = item.kind === "message" || item.kind === "thought";
  return { item, cursor, blocks: isMarkdown ? appendToBlocks([], item.text ?? "") : [] };
}

/** Turns a page into entries, with the events that arrived while it was in flight. */
export function entriesFromPage(page: ItemList, missed: DaemonEvent[]): readonly Entry[] {
  const entries = page.items.map((item) => toEntry(item, page.cursor));
  return applyEvents(entries, missed);
}

/** Puts an older page in front. What is already held is never replaced by it. */
export function prependPage(held: readonly Entry[], page: ItemList, missed: DaemonEvent[]): readonly Entry[] {
  const first = held[0]?.item.number ?? Infinity;
  return [...entriesFromPage(page, missed).filter(({ item }) => item.number < first), ...held];
}

/** Applies item events. One that an entry already includes, or that is about an item not held, is skipped. */
export function applyEvents(entries: readonly Entry[], events: DaemonEvent[]): readonly Entry[] {
  const next = [...entries];
  const first = entries[0]?.item.number ?? 1;
  // Deltas are joined so that the last block is split once for each batch.
  const added = new Map<number, string>();
  for (const { cursor, item, appended } of events) {
    const index = (item?.number ?? appended?.item ?? 0) - first;
    const held = next[index];
    if (held ? cursor <= held.cursor : index !== next.length) continue;
    if (item) {
      next[index] = toEntry(item, cursor);
      added.delete(index);
    } else if (appended && held) {
      next[index] = { ...held, cursor };
      added.set(index, (added.get(index) ?? "") + appended.text);
    }
  }
  return next.map((entry, index) => withText(entry, added.get(index)));
}

function withText(entry: Entry, text: string | undefined): Entry {
  if (!text) return entry;
  const item = { ...entry.item, text: (entry.item.text ?? "") + text };
  return { ...entry, item, blocks: appendToBlocks(entry.blocks, text) };
}
