import { fileId } from "@/ui/roots";
import { processFile } from "@pierre/diffs";
import type { FileChange } from "@sdk";

/** A file with more changed lines than this is shown on request. */
const maxFileLines = 3_000;
/** So is one of this size, whose few changed lines may be very long. */
const maxFileBytes = 8 << 20;
/** Once this many lines are shown, the remaining files are shown on request. */
const maxTotalLines = 40_000;
/** Keeps a request's address well inside what servers and browsers accept. */
const maxQueryLength = 12_000;

export function hasLines({ binary, added, removed }: FileChange): boolean {
  return !binary && added + removed > 0;
}

/** The files whose lines are too many to fetch unasked. */
export function deferredFiles(files: FileChange[], requested: ReadonlySet<string>): Set<FileChange> {
  const deferred = new Set<FileChange>();
  let total = 0;
  for (const file of files.filter((file) => hasLines(file) && !requested.has(fileId(file)))) {
    const lines = file.added + file.removed;
    const bytes = Math.max(file.oldSize ?? 0, file.newSize ?? 0);
    if (lines > maxFileLines || bytes > maxFileBytes || total + lines > maxTotalLines) deferred.add(file);
    else total += lines;
  }
  return deferred;
}

/** Lists paths for several requests. A rename's two paths stay together, or git would not see it as one. */
export function pathBatches(files: FileChange[]): string[][] {
  const batches: string[][] = [];
  let length = Infinity;
  for (const { path, oldPath } of files) {
    const paths = oldPath ? [oldPath, path] : [path];
    const added = encodeURIComponent(paths.join("&path=")).length + "&path=".length;
    if (length + added > maxQueryLength) {
      batches.push([]);
      length = 0;
    }
    batches.at(-1)?.push(...paths);
    length += added;
  }
  return batches;
}

/** Splits a git patch into each file's part, by path. Parts with no hunks are left out. */
export function splitPatch(patch: string): Map<string, string> {
  const parts = new Map<string, string>();
  // Not ^ with the m flag, which also matches after a carriage return inside a line.
  for (const part of patch.split(/\n(?=diff --git )/)) {
    const hunksStart = part.indexOf("\n@@ ") + 1;
    const path = hunksStart > 0 && processFile(part.slice(0, hunksStart), { isGitDiff: true })?.name;
    if (!path) continue;
    // A file that becomes a link, or the reverse, comes as a deletion and then an addition.
    const text = part.endsWith("\n") ? part : `${part}\n`;
    const earlier = parts.get(path);
    parts.set(path, earlier ? earlier + text.slice(hunksStart) : text);
  }
  return parts;
}
