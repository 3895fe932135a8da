import { fileId } from "./roots";
import { processFile } from "@pierre/diffs";
import type { FileChange } from "@sdk";

/** A file with more changed lines than this is shown on request. */
const maxFileLines = 3_000;
/** So is one of this size, whose few changed lines may be very long. */
const maxFileBytes = 8 << 20;
/** So is one whose patch is this long. A few very long lines, as in minified code, are as slow to read as many short ones. */
export const maxPartLength = 1 << 20;
/** Once this many lines are shown, the remaining files are shown on request. */
const maxTotalLines = 40_000;
const maxTotalBytes = 16 << 20;
/** Past these, drawing a file would freeze the window, so it is not shown even on request. */
export const maxShownLines = 100_000;
const maxShownBytes = 20 << 20;
/** Keeps a request's address well inside what servers and browsers accept. */
const maxQueryLength = 12_000;

export function hasLines({ binary, added, removed }: FileChange): boolean {
  return !binary && added + removed > 0;
}

/** The size of its patch, where the listing tells: that of a new, deleted or minified file is about that of the file. */
function patchBytes({ status, generated, oldSize = 0, newSize = 0 }: FileChange): number {
  return status === "added" || status === "deleted" || generated ? oldSize + newSize : 0;
}

export function isTooLarge(change: FileChange): boolean {
  return change.added + change.removed > maxShownLines || patchBytes(change) > maxShownBytes;
}

/** The files whose lines are too many to fetch unasked, or at all. */
export function deferredFiles(files: FileChange[], requested: ReadonlySet<string>): Set<FileChange> {
  const deferred = new Set<FileChange>();
  let [totalLines, totalBytes] = [0, 0];
  for (const file of files.filter((file) => hasLines(file) && (isTooLarge(file) || !requested.has(fileId(file))))) {
    const [lines, bytes] = [file.added + file.removed, patchBytes(file)];
    const size = Math.max(file.oldSize ?? 0, file.newSize ?? 0);
    const large = lines > maxFileLines || bytes > maxPartLength || size > maxFileBytes;
    if (large || totalLines + lines > maxTotalLines || totalBytes + bytes > maxTotalBytes) deferred.add(file);
    else [totalLines, totalBytes] = [totalLines + lines, totalBytes + bytes];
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
