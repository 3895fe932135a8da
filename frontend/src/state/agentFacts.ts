import type { Agent, Promotion } from "@sdk";

/** Whether a turn, or the work that it oversees, will move on without the user. */
export function isBusy({ status, pause }: Agent): boolean {
  return !pause && (status === "starting" || status === "waiting" || status === "working");
}

/** Whether there is anything to pause or stop: a turn, or work that it oversees. */
export function isUnderWay(agent: Agent): boolean {
  return isBusy(agent) || (agent.status === "needs_you" && !agent.pause);
}

/** A paused or overseeing agent is between turns, whatever its status. */
export function isInTurn(agent: Agent): boolean {
  return isUnderWay(agent) && !agent.overseeing;
}

/** The daemon clears the time when it comes. */
export function isSnoozed({ snoozedUntil }: Agent): boolean {
  return snoozedUntil !== undefined;
}

/** An open approval blocks its agent, so it counts even when the agent is settled. So does a stall. */
export function needsYou(agent: Agent): boolean {
  const { status, settled, archived, discarded, stall } = agent;
  if (archived || discarded || isSnoozed(agent)) return false;
  if (isUnderWay(agent)) return status === "needs_you" || stall !== undefined;
  // A subagent's failure is its parent's business, and so is the parent's budget.
  if (agent.parent && (agent.pause ? agent.pause.budgetOf : status === "failed")) return false;
  return !settled && (status === "needs_you" || status === "failed" || status === "interrupted");
}

/** Whether it waits on a question, a plan, or a repository's commands. Those are answered in its conversation. */
export function asksInConversation({ status, pause, asking, error }: Agent): boolean {
  return status === "needs_you" && !pause && (asking === true || error?.code === "untrusted");
}

/** Whether a pause or an interruption left it with work to do. */
export function awaitsContinue({ status, pause, archived, discarded }: Agent): boolean {
  return !archived && !discarded && (pause !== undefined || status === "interrupted");
}

export function changedFiles({ checkouts }: Agent): number {
  return checkouts.reduce((sum, checkout) => sum + checkout.changes.files, 0);
}

export function hasWorktree({ checkouts }: Agent): boolean {
  return checkouts.some((checkout) => checkout.kind === "worktree");
}

/** Whether it has a worktree of its own on disk, to apply, promote or discard. */
export function worksInWorktree(agent: Agent): boolean {
  return hasWorktree(agent) && !agent.discarded && !agent.subagent?.shared;
}

/** Whether it was started in the main checkout. A promoted agent leaves it by a demote. */
export function canMove(agent: Agent): boolean {
  if (agent.subagent?.shared) return false;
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
