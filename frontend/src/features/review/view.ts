import type { Scope } from "@sdk";
import { create } from "zustand";

/** Which of an agent's changes the pane shows. */
export interface View {
  scope: Scope;
  /** Without one, the scope "turn" follows the latest. */
  turn?: number;
  ignoreWhitespace: boolean;
}

const firstView: View = { scope: "all", ignoreWhitespace: false };

/** Outside the pane, so that it outlasts a look at another agent. */
const useViews = create<Record<string, View>>(() => ({}));

export function useView(agentId: string): View {
  return useViews((views) => views[agentId] ?? firstView);
}

export function setView(agentId: string, change: Partial<View>): void {
  useViews.setState((views) => ({ [agentId]: { ...(views[agentId] ?? firstView), ...change } }));
}

export function setScope(agentId: string, scope: Scope, turn?: number): void {
  setView(agentId, { scope, turn });
}

export function scopeName({ scope, turn }: View): string {
  return `${scope} ${turn ?? ""}`;
}

export function emptyTitle({ scope, turn }: View): string {
  if (scope === "turn") return `No changes in ${turn ? `turn ${turn}` : "the latest turn"}`;
  return scope === "all" ? "No changes" : "Nothing is uncommitted";
}

export const emptyReasons: Record<Scope, string> = {
  all: "The files are as they were when the agent started.",
  uncommitted: "The files are as they are in the last commit.",
  turn: "The files were the same after it as before.",
};
