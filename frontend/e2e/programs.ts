import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

export const repositoryTop = resolve(import.meta.dirname, "../..");
export const spinneyProgram = process.env.SPINNEY_PROGRAM ?? join(repositoryTop, "build/bin/spinney");
export const scriptedAgentProgram = join(repositoryTop, "build/cache/scriptedagent");

/** The first of these programs that is on the PATH. */
export function findProgram(...names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`The browser tests need ${names.join(" or ")} on the PATH.`);
  return found;
}
