import type { Check, CheckCommand, ProjectChecks } from "@sdk";

/** One row for each check that may run, with its latest result if it has one. */
export function rowsOf(projects: ProjectChecks[], results: Check[] = []): Check[] {
  return projects.flatMap(({ root, approved }) =>
    approved.map(({ name, command }): Check => {
      const result = results.find(
        (check) =>
          check.root === root && check.name === name && check.command === command && check.state !== "unapproved",
      );
      return result ?? { id: "", root, name, command, state: "stopped", passed: false, tree: "" };
    }),
  );
}

export interface ProposedRow extends CheckCommand {
  change?: "New" | "Changed" | "Removed";
  /** What a changed one runs until it is approved. */
  before?: CheckCommand;
}

/** What a project's file holds, beside what was approved. */
export function proposedRows({ approved, proposed }: ProjectChecks): ProposedRow[] {
  const wanted = proposed?.checks ?? [];
  if (approved.length === 0) return wanted;
  const kept = wanted.map((check): ProposedRow => {
    const before = approved.find(({ name }) => name === check.name);
    if (!before) return { ...check, change: "New" };
    const same = before.command === check.command && before.timeoutMinutes === check.timeoutMinutes;
    return same ? check : { ...check, change: "Changed", before };
  });
  const removed = approved.filter((check) => !wanted.some(({ name }) => name === check.name));
  return [...kept, ...removed.map((check): ProposedRow => ({ ...check, change: "Removed" }))];
}

/** The same checks as a project's file would hold them. */
export function asProjectFile(checks: CheckCommand[]): string {
  const entries = checks.map(({ name, command, timeoutMinutes }) => [
    name,
    timeoutMinutes ? { command, timeoutMinutes } : command,
  ]);
  return JSON.stringify({ checks: Object.fromEntries(entries) as unknown }, null, 2);
}
