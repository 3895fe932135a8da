import { artifactOf, kindOf } from "@/state/artifacts/facts";
import type { Conversation } from "@/state/conversations";
import type { Entry } from "@/state/entries";
import type { Item } from "@sdk";
import { describeRewound, stretches } from "./rewound";

/** What the virtual list draws. A long message is many rows; a run of reads and searches is one. */
export type Row = { rewound?: boolean } & (
  | { kind: "start"; key: string }
  | { kind: "rewound"; key: string; summary: string }
  | { kind: "block"; key: string; text: string }
  | { kind: "lookups"; key: string; items: Item[] }
  | { kind: "item"; key: string; entry: Entry; approved?: boolean }
);

function isLookup({ kind, tool }: Item): boolean {
  return kind === "tool" && (tool?.kind === "read" || tool?.kind === "search") && tool.status !== "failed";
}

function awaitsAnswer({ approval, question }: Item): boolean {
  return approval?.decision === "open" || question?.state === "open";
}

/** An approval carries a copy of its tool call, and usually comes straight after it. */
function asksFor({ kind, tool }: Item, call: Item): boolean {
  if (kind !== "approval" || call.kind !== "tool") return false;
  return tool?.kind === call.tool?.kind && tool?.title === call.tool?.title && tool?.command === call.tool?.command;
}

/**
 * Runs are not joined across pages, so loading an older page changes no row that is on screen.
 * A call and its approval share a row. Open approvals and questions come last, where the user is looking.
 */
export function conversationRows(entries: readonly Entry[], pageStarts: readonly number[]): Row[] {
  const rows: Row[] = [];
  const open: Row[] = [];
  for (const entry of entries) {
    const { item, blocks } = entry;
    const key = String(item.number);
    const previous = pageStarts.includes(item.number) ? undefined : rows.at(-1);
    if (previous?.kind === "item" && asksFor(item, previous.entry.item)) {
      previous.approved = item.approval?.decision === "approved";
      if (previous.approved) continue;
      // A call that ran without being approved must stay in sight.
      if (previous.entry.item.tool?.status !== "done") rows.pop();
    }
    if (item.kind === "message") {
      blocks.forEach((text, index) => text.trim() && rows.push({ kind: "block", key: `${key}.${index}`, text }));
    } else if (!isLookup(item)) {
      (awaitsAnswer(item) ? open : rows).push({ kind: "item", key, entry });
    } else if (previous?.kind === "lookups") {
      previous.items.push(item);
    } else {
      rows.push({ kind: "lookups", key, items: [item] });
    }
  }
  return [...rows, ...open];
}

/** The conversation's rows, with each run of rewound turns behind one row that unfolds it. */
export function transcriptRows(
  { entries = [], pageStarts }: Conversation,
  rewoundTurns: readonly number[],
  isUnfolded: (key: string) => boolean,
): Row[] {
  const start: Row[] = entries[0]?.item.number === 1 ? [{ kind: "start", key: "start" }] : [];
  const rows = stretches(entries, rewoundTurns).flatMap((stretch): Row[] => {
    if (!stretch.rewound) return conversationRows(stretch.entries, pageStarts);
    // Named by its last item, which an older page does not change.
    const key = `${stretch.entries.at(-1)?.item.number ?? 0}/rewound`;
    const inside = isUnfolded(key) ? conversationRows(stretch.entries, pageStarts) : [];
    return [
      { kind: "rewound", key, summary: describeRewound(stretch) },
      ...inside.map((row) => ({ ...row, rewound: true })),
    ];
  });
  return [...start, ...rows];
}

export function estimateHeight(row: Row | undefined): number {
  if (row?.kind === "block") return 14 + 22 * Math.ceil(row.text.length / 75);
  const artifact = row?.kind === "item" && artifactOf(row.entry.item);
  if (artifact) return { image: 310, video: 310, text: 160, file: 54 }[kindOf(artifact)];
  if (row?.kind !== "item" || row.entry.item.kind !== "prompt") return 32;
  return row.entry.item.attachments ? 128 : 64;
}
