import { count, listed } from "@/ui/format";
import type { FileChange, FileChoice, Hunk } from "@sdk";

export interface Listed {
  id: string;
  change: FileChange;
  /** Whether its hunks are counted that way. */
  ignoreWhitespace?: boolean;
}

/** A whole file, or some hunks of one version of its diff. */
export type Part = "whole" | { version: string; hunks: Hunk[] };

/** By file ID. */
export type Choice = ReadonlyMap<string, Part>;

export type Ticked = boolean | "indeterminate";

const versionOf = ({ change, ignoreWhitespace = false }: Listed) =>
  [change.oldBlob, change.newBlob, ignoreWhitespace].join();
const sameHunk = (a: Hunk, b: Hunk) => a.oldStart === b.oldStart && a.newStart === b.newStart;

/** Hunks that were chosen in another diff of the file do not count: their numbers may mean other lines. */
export function partOf(choice: Choice, file: Listed): Part | undefined {
  const part = choice.get(file.id);
  return part === "whole" || part?.version === versionOf(file) ? part : undefined;
}

export function ticked(choice: Choice, files: Listed[]): Ticked {
  const parts = files.map((file) => partOf(choice, file));
  return parts.some(Boolean) && (parts.every((part) => part === "whole") || "indeterminate");
}

export function hasHunk(choice: Choice, file: Listed, hunk: Hunk): boolean {
  const part = partOf(choice, file);
  return part === "whole" || (part?.hunks.some((each) => sameHunk(each, hunk)) ?? false);
}

export function withFiles(choice: Choice, files: Listed[], chosen: boolean): Choice {
  const after = new Map(choice);
  for (const { id } of files) {
    if (chosen) after.set(id, "whole");
    else after.delete(id);
  }
  return after;
}

/** All of a file's hunks are not the whole file while whitespace is ignored. */
export function withHunkToggled(
  choice: Choice,
  file: Listed & { hunks: Hunk[] },
  hunk: Hunk,
  allIsWhole: boolean,
): Choice {
  const hunks = file.hunks
    .filter((each) => hasHunk(choice, file, each) !== sameHunk(each, hunk))
    .map(({ oldStart, oldLines, newStart, newLines }) => ({ oldStart, oldLines, newStart, newLines }));
  if (hunks.length === 0 || (allIsWhole && hunks.length === file.hunks.length))
    return withFiles(choice, [file], hunks.length > 0);
  return new Map(choice).set(file.id, { version: versionOf(file), hunks });
}

export function fileChoices(choice: Choice, files: Listed[]): FileChoice[] {
  return files.flatMap((file) => {
    const part = partOf(choice, file);
    const { root, path } = file.change;
    return part ? [{ root, path, hunks: part === "whole" ? undefined : part.hunks }] : [];
  });
}

export function describeChoice(chosen: FileChoice[]): string {
  const files = chosen.filter(({ hunks }) => !hunks).length;
  const hunks = chosen.flatMap(({ hunks }) => hunks ?? []).length;
  return listed(
    [files > 0 && count(files, "file"), hunks > 0 && count(hunks, "hunk")].filter((part) => part !== false),
  );
}
