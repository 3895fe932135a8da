import { among, fileId } from "@/ui/roots";
import type { Apply, ApplyPreview, Conflict, FileRef, SideChoice } from "@sdk";

export type Side = SideChoice["side"];

/** A side for each conflict, as that conflict was when it was picked. */
export type Picks = ReadonlyMap<string, { side: Side; seen: Conflict }>;

/** The part of a preview that an apply of these files is about. Without files, all of it. */
export function narrowed(preview: ApplyPreview, chosen: FileRef[] | undefined): ApplyPreview {
  if (!chosen) return preview;
  const files = preview.files.filter(among(chosen));
  return { ...preview, files, conflicts: preview.conflicts.filter(among([...chosen, ...files])) };
}

/** How many of the agent's files merge by themselves. */
export function cleanFiles({ files, conflicts }: ApplyPreview): number {
  return files.length - files.filter(among(conflicts)).length;
}

export function pick(picks: Picks, conflicts: Conflict[], side: Side): Picks {
  return new Map([...picks, ...conflicts.map((seen) => [fileId(seen), { side, seen }] as const)]);
}

/** A pick lapses when its conflict changes, so that no side wins over lines that the user has not seen. */
export function sideOf(picks: Picks, conflict: Conflict): Side | undefined {
  const picked = picks.get(fileId(conflict));
  if (!picked) return undefined;
  return picked.seen === conflict || clash(picked.seen) === clash(conflict) ? picked.side : undefined;
}

function clash({ reason, hunks, moreHunks }: Conflict): string {
  return JSON.stringify([reason, moreHunks, hunks.map(({ yours, agent }) => [yours, agent])]);
}

/** The apply that follows the picks, once every conflict has one. */
export function withSides(conflicts: Conflict[], picks: Picks): Apply | undefined {
  const sides = conflicts.flatMap((conflict) => {
    const side = sideOf(picks, conflict);
    return side ? [{ root: conflict.root, path: conflict.path, side }] : [];
  });
  return sides.length === conflicts.length ? { sides } : undefined;
}

/** The apply that marks every text conflict, once those that cannot hold markers have a side. */
export function withMarkers(conflicts: Conflict[], picks: Picks): Apply | undefined {
  const markable = conflicts.filter((conflict) => conflict.markable);
  return markable.length > 0 ? withSides(conflicts, pick(picks, markable, "markers")) : undefined;
}
