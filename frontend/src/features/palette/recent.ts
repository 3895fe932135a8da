import { storage } from "@/state/storage";

const key = "spinney.palette.recent";
const kept = 30;

/** The first recent choice is one Enter away, so what answers an agent or moves files is never one. */
const weighty = /^command\/(approve|deny|stop|pause-all|promote|apply|update-from-base|clean-up|revert|menu\/(?!Copy))/;

/** The IDs of what was chosen in the palette, latest first. */
export function recentChoices(): string[] {
  return storage.getItem(key)?.split("\n") ?? [];
}

export function rememberChoice(id: string): void {
  if (weighty.test(id)) return;
  storage.setItem(key, [...new Set([id, ...recentChoices()])].slice(0, kept).join("\n"));
}
