import type { Operation } from "@sdk";

const pastTenses: Record<string, string> = {
  Apply: "Applied",
  Hand: "Handed",
  Promote: "Promoted",
  Demote: "Demoted",
  Move: "Moved",
  Rewind: "Rewound",
  Discard: "Discarded",
  Restore: "Restored",
  Clean: "Cleaned",
  Undo: "Undid",
  Redo: "Redid",
};

/** An operation's summary is a command. This is the same as news: "Promoted …". */
export function outcome({ summary }: Operation): string {
  return summary.replace(/^\w+/, (verb) => pastTenses[verb] ?? verb);
}

/** Undoing an undo does the original again, unless that undo was itself a redo. */
export function reversal({ kind, summary }: Operation): "Undo" | "Redo" {
  return kind === "undo" && !summary.startsWith("Redo") ? "Redo" : "Undo";
}
