import { showPanel } from "@/state/panels";
import { create } from "zustand";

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

/** A plan that fills the window: to watch, to edit, or to write in place of one that is over. */
export interface SheetRequest {
  kind: "watch" | "edit" | "new";
  agentId: string;
  step?: string;
}

export const useSheet = create<{ sheet?: SheetRequest }>(() => ({}));

export function openSheet(sheet: SheetRequest): void {
  useSheet.setState({ sheet });
}

export function closeSheet(): void {
  useSheet.setState({ sheet: undefined });
}
