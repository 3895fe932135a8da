/** A short name for each root: its folder, with as many parents as it takes to tell it from the others. */
export function rootNames(roots: readonly string[]): Map<string, string> {
  const distinct = [...new Set(roots)];
  const tail = (root: string, depth: number) => root.split(/[/\\]/).filter(Boolean).slice(-depth).join("/") || root;
  return new Map(
    distinct.map((root) => {
      let depth = 1;
      const shared = () => distinct.some((other) => other !== root && tail(other, depth) === tail(root, depth));
      while (shared() && tail(root, depth) !== tail(root, depth + 1)) depth++;
      return [root, tail(root, depth)];
    }),
  );
}

/** Roots keep the order in which they first appear. */
export function byRoot<T extends { root: string }>(items: readonly T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(item.root);
    if (group) group.push(item);
    else groups.set(item.root, [item]);
  }
  return groups;
}

export function fileId({ root, path }: { root: string; path: string }): string {
  return JSON.stringify([root, path]);
}

/** A change or a conflict, with the other paths that belong to it. */
interface Named {
  root: string;
  path: string;
  oldPath?: string;
  related?: string[];
}

/** Makes a test for sharing a path with one of these files, be it a rename's old name. */
export function among(files: readonly Named[]): (file: Named) => boolean {
  const idsOf = ({ root, path, oldPath, related = [] }: Named) =>
    [path, oldPath ?? path, ...related].map((path) => fileId({ root, path }));
  const ids = new Set(files.flatMap(idsOf));
  return (file) => idsOf(file).some((id) => ids.has(id));
}

/** A root, and the folder in which it is worked on. */
export interface Place {
  root: string;
  path: string;
  /** This machine's copy, if that folder is on another host. */
  copy?: string;
}

export function rootName(root: string, places: Place[]): string {
  return rootNames(places.map((place) => place.root)).get(root) ?? root;
}

/** Names a file from the folder that holds it, after that root's name unless it is the first. Others stay whole. */
export function shortenPath(file: string, places: Place[]): string {
  const holds = (folder?: string) => folder && (file.startsWith(`${folder}/`) || file.startsWith(`${folder}\\`));
  for (const place of places) {
    const folder = [place.path, place.copy].find(holds);
    if (!folder) continue;
    const rest = file.slice(folder.length);
    return place === places[0] ? rest.slice(1) : rootName(place.root, places) + rest;
  }
  return file;
}
