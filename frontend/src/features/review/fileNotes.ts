import { formatBytes } from "@/ui/format";
import type { FileChange } from "@sdk";
import { changesLineEndings, hasLongLines } from "./hunks";
import type { ReviewFile } from "./loadReview";

const modeNames: Record<string, string> = {
  "100644": "plain file",
  "100755": "executable",
  "120000": "link",
  "160000": "submodule",
};

/** What a file's lines do not show: what kind of file it is, or that its mode changed. */
export function fileNotes(change: FileChange): string[] {
  const { status, binary, added, removed, oldMode, newMode } = change;
  const name = (mode: string) => modeNames[mode] ?? mode;
  const mode = newMode ?? oldMode;
  const notes = binary ? ["binary"] : [];
  if (oldMode && newMode && oldMode !== newMode) notes.push(`${name(oldMode)} → ${name(newMode)}`);
  else if (mode && mode !== "100644" && (mode !== "100755" || status === "added")) notes.push(name(mode));
  if (!binary && added + removed === 0 && (status === "added" || status === "deleted")) notes.push("empty");
  if (change.generated) notes.push("generated");
  if (change.notUtf8) notes.push("not UTF-8");
  if (change.whitespaceOnly) notes.push("only whitespace");
  return notes;
}

export function formatSize(bytes = 0): string {
  return bytes < 1024 ? `${bytes} B` : formatBytes(bytes);
}

export function sizeChange({ status, oldSize, newSize }: FileChange): string {
  if (status === "added" || status === "deleted") return formatSize(newSize ?? oldSize);
  return `${formatSize(oldSize)} → ${formatSize(newSize)}`;
}

export function isImage({ binary, path }: FileChange): boolean {
  return binary === true && /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i.test(path);
}

/** Why a file's lines may not read as they are written. */
export function lineWarnings({ change, part = "", hunks }: ReviewFile): string[] {
  return [
    change.notUtf8 && "This file is not UTF-8. It is shown as Windows-1252, so some characters may be wrong.",
    hunks.some(hasLongLines) && "Very long lines are cut short here.",
    hunks.some(changesLineEndings) && "Some lines differ only in their endings, CRLF or LF.",
    /[\u202A-\u202E\u2066-\u2069]/.test(part) &&
      "It has hidden characters that change the direction of text, so a line may not run as it reads.",
  ].filter((warning) => typeof warning === "string");
}
