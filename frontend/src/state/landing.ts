import type { Agent, Land } from "@sdk";
import { create } from "zustand";
import { hasWorktree, isInTurn } from "./agentFacts";

/** What the landing dialog starts with, while it is open. */
export const useLandingDialog = create<{ request?: Land }>(() => ({}));

/** Opens the dialog that lands these agents. It says which of them cannot land, and why. */
export function landAgents(agents: Agent[], choices?: Omit<Land, "agents">): void {
  useLandingDialog.setState({ request: { ...choices, agents: agents.map(({ id }) => id) } });
}

export function isInLandingQueue({ landing }: Agent): boolean {
  return landing?.state === "queued" || landing?.state === "checking";
}

/** Why an agent cannot land now, as far as its row can tell. */
export function obstacleToLanding(agent: Agent): string | undefined {
  if (agent.parent) return "It is a subagent, so its work goes to its parent";
  if (agent.promotion) return "It is promoted. Demote it first";
  if (!hasWorktree(agent)) return "It works in your main checkout";
  if (agent.discarded && !agent.discarded.automatic) return "Its worktree is discarded";
  if (isInLandingQueue(agent)) return "It is in the queue already";
  if (isInTurn(agent) || agent.pause || agent.outstanding?.some(({ stopped }) => !stopped))
    return "It has not finished";
  return undefined;
}

export function canLand(agent: Agent): boolean {
  return obstacleToLanding(agent) === undefined;
}
