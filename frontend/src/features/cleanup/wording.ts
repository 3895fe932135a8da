import { count, formatHours, formatTime } from "@/ui/format";
import type { CleanupResult, Settings, TrashUse } from "@sdk";

interface Rule {
  setting: "worktreeMaxCount" | "worktreeCleanupIntervalHours" | "trashRetentionDays" | "snapshotRetentionDays";
  unit: "Worktrees" | "Hours" | "Days";
  name: string;
  value: string;
  meaning: string;
}

export function cleanupRules(settings: Settings): Rule[] {
  const kept = (days: number) => (days > 0 ? formatHours(days * 24) : "Until the next cleanup");
  return [
    {
      setting: "worktreeMaxCount",
      unit: "Worktrees",
      name: "Worktrees kept",
      value: count(settings.worktreeMaxCount, "worktree"),
      meaning:
        "Past this many, merged and applied ones go first, and unreviewed ones last. A pinned, working or promoted agent’s never does. The work is saved, and opening the agent restores it.",
    },
    {
      setting: "worktreeCleanupIntervalHours",
      unit: "Hours",
      name: "Cleanup runs",
      value: `Every ${formatHours(settings.worktreeCleanupIntervalHours)}`,
      meaning: "It also catches up after Spinney starts, and prunes Spinney’s merged branches.",
    },
    {
      setting: "trashRetentionDays",
      unit: "Days",
      name: "Trash is kept",
      value: kept(settings.trashRetentionDays),
      meaning:
        "The trash holds a removed worktree’s ignored files, such as .env and node_modules. Then they are deleted for good.",
    },
    {
      setting: "snapshotRetentionDays",
      unit: "Days",
      name: "Snapshots are kept",
      value: kept(settings.snapshotRetentionDays),
      meaning:
        "Older operations cannot be undone, and older turns cannot be rewound to. A pinned agent’s snapshots, parked work and a discarded agent’s unmerged work are kept past it.",
    },
  ];
}

/** A sentence for each thing that a cleanup did. */
export function describeCleanup(result: CleanupResult, titleOf: (agentId: string) => string): string[] {
  const { discarded, branches, trashEmptied, snapshotsExpired } = result;
  const titles = discarded.map((id) => `“${titleOf(id)}”`).join(", ");
  const done = [
    discarded.length > 0 && `Saved and removed the worktrees of ${count(discarded.length, "agent")}: ${titles}.`,
    branches.length > 0 &&
      `Pruned ${count(branches.length, "merged branch", "merged branches")}: ${branches.join(", ")}.`,
    trashEmptied > 0 && `Deleted ${count(trashEmptied, "folder")} from the trash.`,
    snapshotsExpired > 0 && `Dropped ${count(snapshotsExpired, "expired snapshot")}.`,
  ].filter((sentence) => sentence !== false);
  return done.length > 0 ? done : ["There was nothing to clean up."];
}

export function describeTrash({ until, unsaved = [] }: TrashUse): string {
  if (unsaved.length > 0) return `Kept until you delete it, as the only copy of: ${unsaved.join(", ")}`;
  return until ? `Kept until ${formatTime(until)}` : "Kept until you delete it";
}
