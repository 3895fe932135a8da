import { splitLines } from "@/ui/fieldText";
import type { SaveHarness } from "@sdk";

/** Reads NAME=value lines. The daemon never sends values, so a name alone keeps the one that it has. */
export function changedVariables(text: string, stored: string[]): Pick<SaveHarness, "env" | "unset"> {
  const lines = splitLines(text).map((line, index) => {
    const [name = "", ...rest] = line.replace(/^export\s+/, "").split("=");
    const value = rest.length > 0 ? rest.join("=").trim() : undefined;
    // The line is not quoted back, since it may be a pasted key.
    if (value === undefined && !stored.includes(name)) throw new Error(`Write variable ${index + 1} as NAME=value.`);
    return { name: name.trim(), value: value?.replace(/^(["'])(.*)\1$/, "$2") };
  });
  return {
    env: Object.fromEntries(lines.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]]))),
    unset: stored.filter((name) => !lines.some((line) => line.name === name)),
  };
}
