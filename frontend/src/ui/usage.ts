import type { Usage } from "@sdk";
import { formatCost } from "./format";

export function totalTokens({ inputTokens, outputTokens }: Usage): number {
  return inputTokens + outputTokens;
}

/** Whether some of the work had no cost reported. */
export function hasUnpriced({ unpricedTokens = 0, unpricedSeconds = 0 }: Usage): boolean {
  return unpricedTokens > 0 || unpricedSeconds > 0;
}

/** Whether anything was done at all. */
export function isSpent(usage: Usage): boolean {
  return usage.turns > 0 || usage.seconds > 0 || totalTokens(usage) > 0 || (usage.costUsd ?? 0) > 0;
}

/** "$1.84"; "$1.84+" when only part of the cost was reported, and "Unknown" when none was. */
export function describeCost(usage: Usage): string {
  if (usage.costUsd === undefined) return isSpent(usage) ? "Unknown" : formatCost(0);
  return formatCost(usage.costUsd) + (hasUnpriced(usage) ? "+" : "");
}
