import { branchName, count, listed } from "@/ui/format";
import type { Agent, Operation, PromotePreview, Promotion } from "@sdk";

const pastTenses: Record<string, string> = {
  Apply: "Applied",
  Hand: "Handed",
  Promote: "Promoted",
  Demote: "Demoted",
  Move: "Moved",
  Rewind: "Rewound",
  Revert: "Reverted",
  Rename: "Renamed",
  Delete: "Deleted",
  Update: "Updated",
  Discard: "Discarded",
  Restore: "Restored",
  Merge: "Merged",
  Land: "Landed",
  Pick: "Picked",
  Clean: "Cleaned",
  Undo: "Undid",
  Redo: "Redid",
};

/** The daemon quotes a title for a terminal, with straight quotes and backslashes. */
export function readableSummary({ summary }: Operation): string {
  return summary.replace(/"(.*)"/, (_, title: string) => `“${title.replace(/\\(["\\])/g, "$1")}”`);
}

/** An operation's summary is a command. This is the same as news: "Promoted …". */
export function outcome(operation: Operation): string {
  return readableSummary(operation).replace(/^\w+/, (verb) => pastTenses[verb] ?? verb);
}

/** Undoing an undo does the original again, unless that undo was itself a redo. */
export function reversal({ kind, summary }: Operation): "Undo" | "Redo" {
  return kind === "undo" && !summary.startsWith("Redo") ? "Redo" : "Undo";
}

/** Whether a promote would do more than switch branches, so that the user should see it first. */
export function needsPreview({ parkedCount, demotes, warnings = [] }: PromotePreview): boolean {
  return parkedCount > 0 || demotes.length > 0 || warnings.length > 0;
}

export function whereItWorks({ checkouts, promotion }: Agent): string {
  const branches = branchNames(checkouts.filter(({ notIsolated }) => !notIsolated).map(({ branch }) => branch));
  return promotion ? `Your main checkout is on ${branches}.` : `It carries on in a worktree, on ${branches}.`;
}

export function whatCameBack({ parked, roots }: Promotion): string {
  const files = parked > 0 ? `, with your changes to ${count(parked, "file")}` : "";
  return `You are back on ${branchNames(roots.map(({ userBranch }) => userBranch))}${files}.`;
}

function branchNames(branches: string[]): string {
  return listed([...new Set(branches)].map(branchName));
}
