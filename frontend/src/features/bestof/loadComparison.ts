import { deferredFiles, hasLines, maxPartLength, pathBatches, splitPatch } from "@/ui/patches";
import { fileId } from "@/ui/roots";
import { processFile, type CodeViewDiffItem } from "@pierre/diffs";
import type { Client, FileChange, Skipped } from "@sdk";

export interface ComparedFile {
  change: FileChange;
  /** It has lines, but too many or too long to draw. */
  tooLarge: boolean;
  item: CodeViewDiffItem;
}

let lastVersion = 0;

export async function loadComparison(
  client: Pick<Client, "compareCandidates" | "comparisonPatch">,
  from: string,
  to: string,
): Promise<{ files: ComparedFile[]; skipped: Skipped[] }> {
  const { files, ranges, skipped } = await client.compareCandidates(from, to);
  const large = deferredFiles(files, new Set());
  const parts = new Map<string, string>();
  for (const range of ranges) {
    const wanted = files.filter((file) => file.root === range.root && hasLines(file) && !large.has(file));
    if (wanted.length === 0) continue;
    for (const paths of large.size > 0 ? pathBatches(wanted) : [undefined]) {
      const patch = await client.comparisonPatch(from, range, paths);
      for (const [path, part] of splitPatch(patch)) parts.set(fileId({ root: range.root, path }), part);
    }
  }
  return { files: files.map((change) => compared(change, parts.get(fileId(change)), large.has(change))), skipped };
}

function compared(change: FileChange, part = "", large: boolean): ComparedFile {
  const tooLarge = large || part.length > maxPartLength;
  const hunks = part && !tooLarge ? part.slice(part.indexOf("\n@@ ") + 1) : "";
  const version = ++lastVersion;
  const parsed = processFile(`diff --git a/file b/file\n${hunks}`, {
    isGitDiff: true,
    cacheKey: `compared-${version}`,
  });
  if (!parsed) throw new Error(`The diff of ${change.path} could not be read.`);
  // Even a file that only one has keeps both columns, since the side says whose it is.
  const fileDiff = { ...parsed, name: change.path, type: "change" as const };
  return { change, tooLarge, item: { id: fileId(change), type: "diff", fileDiff, collapsed: !hunks, version } };
}
