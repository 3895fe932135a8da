import { storage } from "@/state/storage";
import type { Entry } from "./ranking";

const key = "spinney.palette.recent";
const kept = 30;

/**
 * The first recent choice is one Enter away, so it never answers an agent or changes files.
 * These labels only show something, or ask before they act.
 */
const harmless = /…$|^(Go to|Show|Hide|Open|Copy|Review|Search|Settings|Theme|Keyboard|New agent)\b/;

/** The IDs of what was chosen in the palette, latest first. */
export function recentChoices(): string[] {
  return storage.getItem(key)?.split("\n") ?? [];
}

export function mayBeRecent(entry: Entry): boolean {
  return "agent" in entry || ("command" in entry && harmless.test(entry.command.label));
}

export function rememberChoice(entry: Entry): void {
  if (mayBeRecent(entry)) storage.setItem(key, [...new Set([entry.id, ...recentChoices()])].slice(0, kept).join("\n"));
}
