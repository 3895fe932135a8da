import type { Entry } from "@/state/entries";
import { count } from "@/ui/format";
import type { Agent } from "@sdk";

/** Entries in a row that are all in the conversation, or all rewound. */
export interface Stretch {
  entries: Entry[];
  rewound: boolean;
}

/** A notice between turns has the number of the turn before it, and stays in sight when that turn is rewound. */
export function stretches(entries: readonly Entry[], rewoundTurns: readonly number[]): Stretch[] {
  const ends = new Map(entries.flatMap(({ item }) => (item.kind === "result" ? [[item.turn, item.number]] : [])));
  const turns = new Set(rewoundTurns);
  const result: Stretch[] = [];
  for (const entry of entries) {
    const { turn, number } = entry.item;
    const rewound = turns.has(turn) && number <= (ends.get(turn) ?? 0);
    const last = result.at(-1);
    if (last?.rewound === rewound) last.entries.push(entry);
    else result.push({ entries: [entry], rewound });
  }
  return result;
}

/** What rewinding the conversation to a turn would do, if anything. */
export function conversationEffect({ turns, rewoundTurns = [] }: Agent, turn: number): string | undefined {
  if (rewoundTurns.includes(turn))
    return `it goes back to how it was after turn ${turn}, which the agent then knows again.`;
  const later = turns - turn - rewoundTurns.filter((rewound) => rewound > turn).length;
  if (later === 0) return undefined;
  return `the agent forgets ${count(later, "later turn")}. You can still read ${later === 1 ? "it" : "them"} here.`;
}

export function describeRewound({ entries }: Stretch): string {
  const [first, last] = [entries[0]?.item.turn ?? 0, entries.at(-1)?.item.turn ?? 0];
  return first === last ? `Turn ${first} was rewound` : `Turns ${first} to ${last} were rewound`;
}
