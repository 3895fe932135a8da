import type { Agent } from "@sdk";
import { create } from "zustand";
import { worksInWorktree } from "./agentFacts";
import { isPlanUnderWay } from "./plans";

/** The subagent whose merge into its parent is being previewed. */
export const useMergeDialog = create<{ agentId?: string }>(() => ({}));

export function openMerge(agentId: string): void {
  useMergeDialog.setState({ agentId });
}

export function closeMerge(): void {
  useMergeDialog.setState({ agentId: undefined });
}

/** A subagent with worktrees of its own gives its work to its parent, and not to the main checkout. */
export function canMergeIntoParent(agent: Agent): boolean {
  return agent.parent !== null && !agent.subagent?.shared && worksInWorktree(agent);
}

/** While a plan is under way, the daemon refuses to merge its steps by hand or to catch them up. */
export function isMergedByPlan({ subagent }: Agent, parent: Agent | undefined): boolean {
  return Boolean(subagent?.step && parent?.plan && isPlanUnderWay(parent.plan));
}
