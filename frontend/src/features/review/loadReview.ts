import { byRoot, fileId } from "@/ui/roots";
import type { Changes, Client, FileChange, Range, Skipped } from "@sdk";
import { parseHunks, type PatchHunk } from "./hunks";
import { deferredFiles, hasLines, pathBatches, splitPatch } from "./patches";
import type { View } from "./view";

/** It stays the same object for as long as the file's diff does, so that it is not drawn again. */
export interface ReviewFile {
  id: string;
  change: FileChange;
  /** Its lines are shown only on request. */
  deferred: boolean;
  /** Its part of the patch, when its lines are shown. */
  part: string | undefined;
  hunks: PatchHunk[];
}

export interface Review {
  files: ReviewFile[];
  skipped: Skipped[];
  ranges: Range[];
}

interface ReviewRequest {
  agentId: string;
  view: View;
  /** Large files that the user asked to see. */
  requested: ReadonlySet<string>;
  previous: Review | undefined;
}

/** A few very long lines, as in minified code, make a diff as slow to read as many short ones. */
const maxPartLength = 1 << 20;

export async function loadReview(
  client: Client,
  { agentId, view, requested, previous }: ReviewRequest,
): Promise<Review> {
  const changes = await client.changes(agentId, view.scope, view.turn, view.ignoreWhitespace || undefined);
  const tooLarge = deferredFiles(changes.files, requested);
  const parts = await loadParts((range, paths) => client.patch(agentId, range, paths), changes, tooLarge);
  const before = new Map(previous?.files.map((file) => [file.id, file]));

  const files = [...byRoot(changes.files).values()].flat().map((change): ReviewFile => {
    const id = fileId(change);
    const fetched = parts.get(change.root)?.get(change.path);
    const deferred = tooLarge.has(change) || ((fetched?.length ?? 0) > maxPartLength && !requested.has(id));
    const part = deferred ? undefined : fetched;
    const old = before.get(id);
    if (old && old.part === part && JSON.stringify(old.change) === JSON.stringify(change)) return old;
    return { id, change, deferred, part, hunks: parseHunks(part ?? "") };
  });
  return { files, skipped: changes.skipped, ranges: changes.ranges };
}

/** Each root's parts, by path. */
async function loadParts(
  fetchPatch: (range: Range, paths?: string[]) => Promise<string>,
  { files, ranges }: Changes,
  deferred: ReadonlySet<FileChange>,
): Promise<Map<string, Map<string, string>>> {
  const roots = new Map<string, Map<string, string>>();
  for (const range of ranges) {
    const wanted = files.filter((file) => file.root === range.root && hasLines(file) && !deferred.has(file));
    if (wanted.length === 0) continue;
    let patch = "";
    for (const paths of deferred.size > 0 ? pathBatches(wanted) : [undefined]) patch += await fetchPatch(range, paths);
    roots.set(range.root, splitPatch(patch));
  }
  return roots;
}
