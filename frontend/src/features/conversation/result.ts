import { isInTurn } from "@/state/agentFacts";
import { formatCost, formatDuration } from "@/ui/format";
import { statusLabel } from "@/ui/StatusIcon";
import type { Agent, Result } from "@sdk";

/** For example, "2m 14s · $0.31". A figure that was not reported is never shown as zero. */
export function describeResult(result: Result): string {
  const { status, durationMs, costUsd } = result;
  const parts = [
    status !== "done" && (describePausedEnding(result) ? "Paused" : statusLabel(status)),
    durationMs !== undefined && formatDuration(durationMs),
    costUsd !== undefined ? formatCost(costUsd) : status === "done" && "cost not reported",
  ];
  return parts.filter(Boolean).join(" · ");
}

const endings: Record<string, string> = {
  over_budget: "This turn paused at a budget",
  usage_limit: "This turn met a usage limit",
  outage: "This turn met an outage",
};

/** Says why a turn ended, if it was for a pause and nothing went wrong with the work itself. */
export function describePausedEnding({ error }: Result): string | undefined {
  return endings[error?.code ?? ""];
}

/** Whether the line that ends a turn offers to continue it. While the agent is paused, its banner does. */
export function offersContinue(agent: Agent, turn: number, { status }: Result): boolean {
  // A stop can come after the turn is done, and hold only its queue or its subagents.
  const holdsMore = agent.queue.length > 0 || (agent.status === "stopped" && agent.subagentUsage !== undefined);
  const unfinished = agent.status !== "done" && !isInTurn(agent) && (status !== "done" || holdsMore);
  const current = agent.turns === turn && !agent.rewoundTurns?.includes(turn);
  return unfinished && current && !agent.pause && !agent.archived && !agent.discarded;
}
