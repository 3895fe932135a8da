import type { Agent } from "@sdk";

/** Whether the agent will move on without the user. */
export function isBusy({ status }: Agent): boolean {
  return status === "starting" || status === "waiting" || status === "working";
}

export function isInTurn(agent: Agent): boolean {
  return isBusy(agent) || agent.status === "needs_you";
}

/** An open approval blocks its agent, so it counts even when the agent is settled. */
export function needsYou({ status, settled, archived }: Agent): boolean {
  if (archived) return false;
  return status === "needs_you" || (!settled && (status === "failed" || status === "interrupted"));
}

export function changedFiles({ checkouts }: Agent): number {
  return checkouts.reduce((sum, checkout) => sum + checkout.changes.files, 0);
}

export function hasWorktree({ checkouts }: Agent): boolean {
  return checkouts.some((checkout) => checkout.kind === "worktree");
}
