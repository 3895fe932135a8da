import { create } from "zustand";
import { showPanel } from "./panels";

/** By agent, the step whose details are shown. */
const useSelection = create<Record<string, string | undefined>>(() => ({}));

export function useSelectedStep(agentId: string): string | undefined {
  return useSelection((all) => all[agentId]);
}

export function selectStep(agentId: string, id: string | undefined): void {
  useSelection.setState({ [agentId]: id });
}

export function showPlan(agentId: string, step?: string): void {
  if (step !== undefined) selectStep(agentId, step);
  showPanel(agentId, "plan", { action: "focus" });
}
