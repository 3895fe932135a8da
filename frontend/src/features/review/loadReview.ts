import { byRoot, fileId } from "@/ui/roots";
import type { Changes, Client, FileChange, Range, Skipped } from "@sdk";
import type { Listed } from "./choice";
import { parseHunks, type PatchHunk } from "./hunks";
import { deferredFiles, hasLines, maxPartLength, pathBatches, splitPatch } from "@/ui/patches";
import type { View } from "./view";

/** It stays the same object for as long as the file's diff does, so that it is not drawn again. */
export interface ReviewFile extends Listed {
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

export async function loadReview(
  client: Pick<Client, "changes" | "patch">,
  { agentId, view: { scope, turn, ignoreWhitespace }, requested, previous }: ReviewRequest,
): Promise<Review> {
  const changes = await client.changes(agentId, scope, turn, ignoreWhitespace || undefined);
  const heldBack = deferredFiles(changes.files, requested);
  const before = new Map(previous?.files.map((file) => [file.id, file]));
  const unchanged = (change: FileChange) => {
    const old = before.get(fileId(change));
    return old && JSON.stringify(old.change) === JSON.stringify(change) ? old : undefined;
  };
  const unread = new Set(changes.files.filter((change) => heldBack.has(change) || unchanged(change)?.part));
  const parts = await loadParts((range, paths) => client.patch(agentId, range, paths), changes, unread);

  const files = [...byRoot(changes.files).values()].flat().map((change): ReviewFile => {
    const [id, old] = [fileId(change), unchanged(change)];
    const known = old?.part ?? parts.get(change.root)?.get(change.path);
    const deferred = heldBack.has(change) || ((known?.length ?? 0) > maxPartLength && !requested.has(id));
    const part = deferred ? undefined : known;
    if (old && old.part === part && old.deferred === deferred) return old;
    return { id, change, ignoreWhitespace, deferred, part, hunks: parseHunks(part ?? "") };
  });
  return { files, skipped: changes.skipped, ranges: changes.ranges };
}

/** Each root's parts, by path. */
async function loadParts(
  fetchPatch: (range: Range, paths?: string[]) => Promise<string>,
  { files, ranges }: Changes,
  leftOut: ReadonlySet<FileChange>,
): Promise<Map<string, Map<string, string>>> {
  const roots = new Map<string, Map<string, string>>();
  for (const range of ranges) {
    const wanted = files.filter((file) => file.root === range.root && hasLines(file) && !leftOut.has(file));
    if (wanted.length === 0) continue;
    let patch = "";
    for (const paths of leftOut.size > 0 ? pathBatches(wanted) : [undefined]) patch += await fetchPatch(range, paths);
    roots.set(range.root, splitPatch(patch));
  }
  return roots;
}
