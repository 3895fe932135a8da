import { count } from "@/ui/format";
import { fileId, rootNames } from "@/ui/roots";
import type { FileChange, FileMatch, FileRef, FileRoot, Folder, FolderEntry, LineMatch } from "@sdk";
import { foldersAbove, joinPath, nameOf } from "./paths";

export interface Row {
  key: string;
  /** What typing finds it by. */
  name: string;
  level: number;
  /** Absent for a row that holds no others. */
  expanded?: boolean;
}

/** The row that a key moves to, or that it folds or unfolds this one. */
export function stepFrom(rows: Row[], at: number, key: string, page: number): number | "toggle" | undefined {
  const { expanded, level = 1 } = rows[at] ?? {};
  if (key === "ArrowRight") return expanded === false ? "toggle" : at + (rows[at + 1]?.level === level + 1 ? 1 : 0);
  if (key === "ArrowLeft") {
    if (expanded) return "toggle";
    return level === 1 ? at : rows.findLastIndex((row, index) => index < at && row.level < level);
  }
  const steps: Record<string, number> = {
    ArrowUp: -1,
    ArrowDown: 1,
    PageUp: -page,
    PageDown: page,
    Home: -Infinity,
    End: Infinity,
  };
  const step = steps[key];
  return step === undefined ? undefined : Math.max(0, Math.min(at + step, rows.length - 1));
}

export interface FileRow extends Row {
  file: FileRef;
  kind: FolderEntry["kind"] | "root" | "note";
  link?: boolean;
  ignored?: boolean;
}

/** A folder as far as it is known: its entries, why they could not be read, or nothing yet. */
export type Listing = Folder | string | undefined;

export function rootFolder({ root, folder }: FileRoot): FileRef {
  return { root, path: folder };
}

/** The rows of the tree. A lone root has no row of its own. */
export function fileRows(roots: FileRoot[], unfolded: ReadonlySet<string>, list: (folder: FileRef) => Listing) {
  const rows: FileRow[] = [];
  const addFolder = (folder: FileRef, level: number, within: string) => {
    const note = (name: string) =>
      rows.push({ key: `${within}${fileId(folder)} note`, name, level, file: folder, kind: "note" });
    const listing = list(folder);
    if (typeof listing !== "object") return void note(listing ?? "Loading…");
    for (const [index, entry] of listing.entries.entries()) {
      const file = { root: folder.root, path: joinPath(folder.path, entry.name) };
      const expanded = entry.kind === "folder" ? unfolded.has(fileId(file)) : undefined;
      // Names that are not UTF-8 can arrive alike.
      const key = within + fileId(file) + (entry.name.includes("\ufffd") ? String(index) : "");
      rows.push({ ...entry, key, level, expanded, file });
      if (expanded) addFolder(file, level + 1, within);
    }
    if (listing.omitted) note(`${count(listing.omitted, "more file")}: find them by name`);
    if (listing.entries.length === 0) note("Empty");
  };
  const place = ({ root, folder, name }: FileRoot) => (folder ? `${root}/${name}` : root);
  const names = rootNames(roots.map(place));
  for (const root of roots) {
    const file = rootFolder(root);
    const expanded = unfolded.has(fileId(file));
    // A root inside another shows its files a second time.
    const nested = roots.some((other) => other.root === root.root && foldersAbove(root.folder).includes(other.folder));
    const within = nested ? root.folder : "";
    const name = root.folder ? root.name : (names.get(place(root)) ?? root.name);
    if (roots.length === 1) addFolder(file, 1, within);
    else rows.push({ key: within + fileId(file), name, level: 1, expanded, file, kind: "root" });
    if (roots.length > 1 && expanded) addFolder(file, 2, within);
  }
  return rows;
}

/** By ID, each changed file's status, and "holds" for the folders above them. */
export function changeMarks(changes: FileChange[]): Map<string, FileChange["status"] | "holds"> {
  const marks = new Map<string, FileChange["status"] | "holds">();
  for (const { root, path, status } of changes) {
    marks.set(fileId({ root, path }), status);
    for (const folder of foldersAbove(path)) marks.set(fileId({ root, path: folder }), "holds");
  }
  return marks;
}

export interface MatchRow extends Row {
  file: FileMatch;
  line?: LineMatch;
}

export function matchRows(files: FileMatch[], folded: ReadonlySet<string>): MatchRow[] {
  return files.flatMap((file) => {
    const key = fileId(file);
    const lines = file.lines.map((line) => ({ key: `${key}:${line.line}`, name: "", level: 2, file, line }));
    const heading = { key, name: nameOf(file.path), level: 1, expanded: !folded.has(key), file };
    return heading.expanded ? [heading, ...lines] : [heading];
  });
}
