import { storage } from "@/state/storage";
import type { PlanSpec } from "@sdk";
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";

export interface Edits {
  spec: PlanSpec;
  /** The one that was edited. Absent for a new plan. */
  revision?: number;
}

// By agent. A plan with a problem cannot be saved, so these outlast the editor and a reload.
const useAllEdits = create<Record<string, Edits | undefined>>()(
  persist(() => ({}), { name: "spinney.planEdits", storage: createJSONStorage(() => storage) }),
);

export function useEdits(agentId: string): Edits | undefined {
  return useAllEdits((all) => all[agentId]);
}

export function useHasEdits(agentId: string): boolean {
  return useAllEdits((all) => all[agentId] !== undefined);
}

export function hasEdits(agentId: string): boolean {
  return useAllEdits.getState()[agentId] !== undefined;
}

export function setEdits(agentId: string, edits: Edits | undefined): void {
  useAllEdits.setState({ [agentId]: edits });
}
