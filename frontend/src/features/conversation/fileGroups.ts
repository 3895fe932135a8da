import { among } from "@/ui/roots";
import type { FileChange, FileRef } from "@sdk";

export interface ListedFile extends FileChange {
  /** It holds changes that may not be this agent's. */
  foreign: boolean;
}

/** Groups at most `limit` files by root. Foreign ones come first, so that the limit hides them last. */
export function groupFiles(files: FileChange[], foreign: FileRef[], limit: number): [string, ListedFile[]][] {
  const isForeign = among(foreign);
  const listed = files.map((file) => ({ ...file, foreign: isForeign(file) }));
  const groups = new Map<string, ListedFile[]>(files.map(({ root }) => [root, []]));
  listed.sort((a, b) => Number(b.foreign) - Number(a.foreign));
  for (const file of listed.slice(0, limit)) groups.get(file.root)?.push(file);
  return [...groups].filter(([, members]) => members.length > 0);
}

/** A git patch's lines without its file headers. A file that becomes a link has two. */
export function hunkLines(patch: string): string[] {
  let inHeader = true;
  return patch.split("\n").filter((line) => {
    if (line.startsWith("diff --git ")) inHeader = true;
    if (line.startsWith("@@ ")) inHeader = false;
    return !inHeader && line !== "";
  });
}
