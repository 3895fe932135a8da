import type { Agent, Promotion } from "@sdk";

/** Whether the agent will move on without the user. */
export function isBusy({ status }: Agent): boolean {
  return status === "starting" || status === "waiting" || status === "working";
}

export function isInTurn(agent: Agent): boolean {
  return isBusy(agent) || agent.status === "needs_you";
}

/** An open approval blocks its agent, so it counts even when the agent is settled. */
export function needsYou({ status, settled, archived, discarded }: Agent): boolean {
  if (archived || discarded) return false;
  return status === "needs_you" || (!settled && (status === "failed" || status === "interrupted"));
}

export function changedFiles({ checkouts }: Agent): number {
  return checkouts.reduce((sum, checkout) => sum + checkout.changes.files, 0);
}

export function hasWorktree({ checkouts }: Agent): boolean {
  return checkouts.some((checkout) => checkout.kind === "worktree");
}

/** Whether it has a worktree on disk, to apply, promote or discard. */
export function worksInWorktree(agent: Agent): boolean {
  return hasWorktree(agent) && !agent.discarded;
}

/** Whether it was started in the main checkout. A promoted agent leaves it by a demote. */
export function canMove(agent: Agent): boolean {
  return !hasWorktree(agent) && !agent.promotion && agent.checkouts.some(({ notIsolated }) => !notIsolated);
}

/** "worktree" or "worktrees". */
export function worktreeNoun({ checkouts }: Agent): string {
  return checkouts.filter(({ kind }) => kind === "worktree").length > 1 ? "worktrees" : "worktree";
}

export function demoteLabel({ parked }: Promotion): string {
  return parked > 0 ? "Restore my work" : "Demote";
}

export function needsRepair({ checkouts }: Agent): boolean {
  return checkouts.some(({ changes }) => changes.error?.code === "needs_repair");
}
