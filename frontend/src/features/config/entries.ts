import type { ConfigEntry } from "@sdk";

const headings: Record<ConfigEntry["kind"], string> = {
  instructions: "Instructions",
  rule: "Rules",
  skill: "Skills",
  command: "Commands",
  ignore: "Ignored files",
  permission: "Permission lists",
  mcp: "MCP servers",
  hook: "Hooks",
};

/** The kinds that have any entries, always in one order. */
export function byKind(all: ConfigEntry[]): { heading: string; entries: ConfigEntry[] }[] {
  return Object.entries(headings)
    .map(([kind, heading]) => ({ heading, entries: all.filter((entry) => entry.kind === kind) }))
    .filter(({ entries }) => entries.length > 0);
}

export function describeUse(use: ConfigEntry["use"], harnessLabel: string): string {
  const words = {
    spinney: "Used by Spinney",
    harness: `Read by ${harnessLabel}`,
    unapproved: "Not approved yet",
    none: "Not used",
  };
  return words[use];
}
