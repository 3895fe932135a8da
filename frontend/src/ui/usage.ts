import type { Agent, Usage } from "@sdk";
import { formatCost } from "./format";

export function totalTokens({ inputTokens, outputTokens }: Usage): number {
  return inputTokens + outputTokens;
}

/** What an agent and all its subagents have spent, which its budget bounds. */
export function treeUsage({ usage, subagentUsage: under }: Agent): Usage {
  if (!under) return usage;
  const sum = (part: keyof Usage) => (usage[part] ?? 0) + (under[part] ?? 0);
  return {
    costUsd: (usage.costUsd ?? under.costUsd) === undefined ? undefined : sum("costUsd"),
    inputTokens: sum("inputTokens"),
    outputTokens: sum("outputTokens"),
    turns: sum("turns"),
    seconds: sum("seconds"),
    unpricedTokens: sum("unpricedTokens"),
    unpricedSeconds: sum("unpricedSeconds"),
  };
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
