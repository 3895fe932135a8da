import { formatTime } from "@/ui/format";
import type { Discarded } from "@sdk";

/** Says what a restore would bring back, and for how long the trash keeps its part. */
export function describeKept(discarded: Discarded, now: number): string {
  const work = discarded.snapshotExpired
    ? "Its work is merged, so a restore starts from its base branch."
    : "Its changes and conversation are saved.";
  return `${work} ${describeTrash(discarded, now)}`;
}

function describeTrash({ trashUntil, trashEmptied, unsaved = [] }: Discarded, now: number): string {
  if (trashEmptied) return "The trash holds none of its ignored files, so setup will run again.";
  if (unsaved.length > 0) return "Some files are only in the trash, which is kept until you empty it.";
  if (!trashUntil) return "Ignored files stay in the trash until you empty it.";
  if (Date.parse(trashUntil) > now) return `Ignored files stay in the trash until ${formatTime(trashUntil)}.`;
  return "Ignored files stay in the trash until the next cleanup.";
}
