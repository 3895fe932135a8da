import type { FileChange } from "@sdk";

const modeNames: Record<string, string> = {
  "100644": "plain file",
  "100755": "executable",
  "120000": "link",
  "160000": "submodule",
};

/** What a file's lines do not show: that it is binary or empty, or that its mode changed. */
export function fileNotes({ status, binary, added, removed, oldMode, newMode }: FileChange): string[] {
  const name = (mode: string) => modeNames[mode] ?? mode;
  const mode = newMode ?? oldMode;
  const notes = binary ? ["binary"] : [];
  if (oldMode && newMode && oldMode !== newMode) notes.push(`${name(oldMode)} → ${name(newMode)}`);
  else if (mode && mode !== "100644" && (mode !== "100755" || status === "added")) notes.push(name(mode));
  if (!binary && added + removed === 0 && (status === "added" || status === "deleted")) notes.push("empty");
  return notes;
}
