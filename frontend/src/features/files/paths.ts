import type { FileRef, FileRoot } from "@sdk";

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

export function joinPath(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

/** The folders above a path, nearest first, ending with the top. */
export function foldersAbove(path: string): string[] {
  return path ? [folderOf(path), ...foldersAbove(folderOf(path))] : [];
}

export function sameFile(a: FileRef | undefined, b: FileRef | undefined): boolean {
  return a?.root === b?.root && a?.path === b?.path;
}

/** The opposite of fileId. */
export function fileOf(id: string): FileRef {
  const [root, path] = JSON.parse(id) as [string, string];
  return { root, path };
}

export function isWithin(file: FileRef, entry: FileRef): boolean {
  return file.root === entry.root && `${file.path}/`.startsWith(`${entry.path}/`);
}

/** Where a file is after a rename of it or of a folder above it. */
export function moved(file: FileRef, from: FileRef, to: FileRef): FileRef {
  return isWithin(file, from) ? { root: to.root, path: to.path + file.path.slice(from.path.length) } : file;
}

/** Takes "name:12", also with a column as compilers print it, and a lone ":12". */
export function splitLine(typed: string): { name: string; line?: number } {
  const [, name = "", line] = /^(.*?)(?::(\d*)(?::\d*){0,2})?$/s.exec(typed.trim()) ?? [];
  return line ? { name, line: Number(line) } : { name };
}

function normalise(path: string): string {
  const parts: string[] = [];
  for (const part of path.split(/[/\\]/)) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

export function isAbsolute(path: string): boolean {
  return /^([a-z]:)?[/\\]/i.test(path);
}

/** Finds a path that is absolute, or counts from the folder in which the agent starts, in the innermost root that holds it. */
export function locate(path: string, roots: FileRoot[]): FileRef | undefined {
  const folder = ({ top, folder }: FileRoot) => `${normalise(`${top}/${folder}`)}/`;
  const whole = normalise(isAbsolute(path) || !roots[0] ? path : folder(roots[0]) + path);
  const [inside] = roots
    .filter((root) => whole.startsWith(folder(root)))
    .sort((a, b) => folder(b).length - folder(a).length);
  return inside && { root: inside.root, path: joinPath(inside.folder, whole.slice(folder(inside).length)) };
}

export function absolutePath({ root, path }: FileRef, roots: FileRoot[]): string {
  const top = roots.find((each) => each.root === root)?.top ?? root;
  const whole = path ? `${top}/${path}` : top;
  return top.startsWith("/") ? whole : whole.replaceAll("/", "\\");
}
