import type { Workspace } from "@sdk";

const maxKnown = 6;

export function filledPaths(fields: string[]): string[] {
  return [...new Set(fields.map((path) => path.trim()).filter(Boolean))];
}

/** Puts a path in the first empty field, or in a new one. */
export function withPath(fields: string[], path: string): string[] {
  const empty = fields.findIndex((field) => !field.trim());
  return empty < 0 ? [...fields, path] : fields.with(empty, path);
}

/** The roots of the newest workspaces, which a new one can include with a click. */
export function knownFolders(workspaces: Workspace[], taken: string[], on?: string): string[] {
  const roots = workspaces.toReversed().flatMap(({ demo, host, roots }) => (demo || host !== on ? [] : roots));
  return [...new Set(roots)].filter((root) => !taken.includes(root)).slice(0, maxKnown);
}
