import { rootNames } from "@/ui/roots";
import type { Checkout } from "@sdk";
import type { Listed } from "./choice";

export type TreeRow<File> = { key: string; name: string; depth: number; files: File[] } & (
  | { kind: "root"; open: boolean; notIsolated: boolean }
  | { kind: "folder"; open: boolean; path: string }
  | { kind: "file"; file: File }
);

/** Rows in the files' own order. Each of several roots has one, and folders that hold only a folder share one. */
export function treeRows<File extends Listed>(
  checkouts: Checkout[],
  files: File[],
  closed: ReadonlySet<string>,
): TreeRow<File>[] {
  const names = rootNames(checkouts.map(({ root }) => root));
  return checkouts.flatMap(({ root, notIsolated = false }): TreeRow<File>[] => {
    const own = files.filter(({ change }) => change.root === root);
    if (checkouts.length === 1) return rowsUnder(root, "", own, 0, closed);
    const open = !closed.has(root);
    return [
      { kind: "root", key: root, name: names.get(root) ?? root, depth: 0, files: own, open, notIsolated },
      ...(open ? rowsUnder(root, "", own, 1, closed) : []),
    ];
  });
}

function rowsUnder<File extends Listed>(
  root: string,
  prefix: string,
  files: File[],
  depth: number,
  closed: ReadonlySet<string>,
): TreeRow<File>[] {
  const groups = new Map<string, File[]>();
  for (const file of files) {
    const step = nextFolder(file, prefix) ?? file.change.path;
    if (!groups.get(step)?.push(file)) groups.set(step, [file]);
  }
  return [...groups].flatMap(([step, members]): TreeRow<File>[] => {
    if (!step.endsWith("/")) {
      const name = step.slice(prefix.length);
      return members.map((file) => ({ kind: "file", key: file.id, name, depth, files: [file], file }));
    }
    const path = deepestShared(members, step);
    const key = `${root}/${path}`;
    const open = !closed.has(key);
    return [
      { kind: "folder", key, name: path.slice(prefix.length, -1), depth, files: members, open, path },
      ...(open ? rowsUnder(root, path, members, depth + 1, closed) : []),
    ];
  });
}

function nextFolder({ change: { path } }: Listed, prefix: string): string | undefined {
  const slash = path.indexOf("/", prefix.length);
  return slash < 0 ? undefined : path.slice(0, slash + 1);
}

function deepestShared(files: Listed[], folder: string): string {
  const deeper = files[0] && nextFolder(files[0], folder);
  return deeper && files.every(({ change }) => change.path.startsWith(deeper)) ? deepestShared(files, deeper) : folder;
}

/** The files whose path holds every word. No character is special. */
export function filtered<File extends Listed>(files: File[], filter: string): File[] {
  const plain = (text: string) => text.normalize().toLowerCase();
  const words = plain(filter).split(/\s+/).filter(Boolean);
  if (words.length === 0) return files;
  return files.filter(({ change: { path, oldPath = "" } }) => {
    const names = plain(`${path} ${oldPath}`);
    return words.every((word) => names.includes(word));
  });
}
