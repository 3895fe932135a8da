import { fileId } from "@/ui/roots";
import type { Publication, Scope, Thread } from "@sdk";
import { indexOf, spotOf, type Line, type Spot } from "./cursor";

export interface PlacedThread {
  publication: Publication;
  thread: Thread;
  /** The line that it is drawn under. Without one, it is above its file. */
  under: Spot | undefined;
}

/**
 * Groups the threads by the file that shows them. Their places count in all the changes: the uncommitted ones share
 * only the new side of those, and a turn's share neither.
 */
export function placeThreads(
  roots: Publication[],
  scope: Scope,
  linesOf: (fileId: string) => Line[] | undefined,
): ReadonlyMap<string, PlacedThread[]> {
  const groups = new Map<string, PlacedThread[]>();
  if (scope === "turn") return groups;
  for (const publication of roots) {
    for (const thread of publication.pullRequest?.threads ?? []) {
      const { place, side } = thread;
      const id = fileId({ root: publication.root, path: place?.path ?? "" });
      const lines = linesOf(id);
      if (!place || !lines) continue;
      const counts = place.line > 0 && (scope === "all" || side === "new");
      const line = counts ? lines[indexOf(lines, { side, number: place.line })] : undefined;
      groups.set(id, [...(groups.get(id) ?? []), { publication, thread, under: line && spotOf(line) }]);
    }
  }
  return groups;
}
