import { formatTokens } from "@/ui/budget";
import type { Agent, ContextUse } from "@sdk";

/** How full the context is, from 0 to 1. Undefined unless both figures were reported. */
export function fullness({ used, size }: ContextUse): number | undefined {
  return used > 0 && size > 0 ? Math.min(1, used / size) : undefined;
}

export function describeFullness(context: ContextUse): string {
  const share = fullness(context);
  if (share === undefined) return "Unknown";
  return share < 0.005 ? "<1% full" : `${Math.round(share * 100)}% full`;
}

export function describeUse({ context: { used, size }, capabilities }: Agent): string {
  if (used > 0 && size > 0) return `${formatTokens(used)} of ${formatTokens(size)} tokens`;
  if (used > 0) return `${formatTokens(used)} tokens. The model's limit is not known.`;
  return capabilities?.context === false
    ? "This harness does not report how full its context is."
    : "The harness has not reported it yet.";
}

/** Each compaction loses detail, and from the second on it is a summary of a summary. */
export function suggestsSplitting({ compactions }: ContextUse): boolean {
  return compactions >= 2;
}

export const handoverQuestion =
  "Write a brief for another agent that will carry on this work and has seen none of this conversation. " +
  "Give the goal, what is done, the decisions made and why, the files that matter, and what remains, in order. " +
  "Name files by their paths within the repository. Address it to that agent, and write nothing else.";
