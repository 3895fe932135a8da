import { formatTokens } from "@/ui/budget";
import { formatDuration } from "@/ui/format";
import { describeCost, isSpent, totalTokens } from "@/ui/usage";
import type { AgentUsage, Usage } from "@sdk";

/** Work that used no tokens came from a harness that does not report them. */
function describeTokens(usage: Usage): string {
  const tokens = totalTokens(usage);
  if (tokens === 0) return isSpent(usage) ? "Unknown" : "0";
  return formatTokens(tokens) + (usage.unpricedSeconds ? "+" : "");
}

export const figures: { name: string; of: (usage: Usage) => string }[] = [
  { name: "Cost", of: describeCost },
  { name: "Tokens", of: describeTokens },
  { name: "Turns", of: ({ turns }) => turns.toLocaleString("en-GB") },
  { name: "Time", of: ({ seconds }) => (seconds > 0 ? formatDuration(seconds * 1000) : "0s") },
];

/** The dearest first. Those whose cost is unknown follow, by tokens and then time. */
export function byCost(agents: AgentUsage[]): AgentUsage[] {
  return agents.toSorted(
    ({ usage: a }, { usage: b }) =>
      (b.costUsd ?? -1) - (a.costUsd ?? -1) || totalTokens(b) - totalTokens(a) || b.seconds - a.seconds,
  );
}

/** Dates are on the daemon's clock, so they are read as they stand, in no time zone. */
export function dayName(date: string, today: string): string {
  const daysAgo = (Date.parse(today) - Date.parse(date)) / 86_400_000;
  const style = { weekday: "short", day: "numeric", month: "short", timeZone: "UTC" } as const;
  return ["Today", "Yesterday"][daysAgo] ?? new Date(date).toLocaleDateString(undefined, style);
}
