import type { CheckoutKind, Permissions } from "@sdk";
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { storage } from "./storage";

export type ThemeChoice = "system" | "light" | "dark";

/** Choices that belong to this window or browser, and not to the daemon. */
interface Preferences {
  theme: ThemeChoice;
  sidebarWidth?: number;
  panelWidth?: number;
  showSidebar: boolean;
  groupBy: "state" | "workspace";
  collapsedGroups: string[];
  showPanel: boolean;
  showFileList: boolean;
  diffStyle: "unified" | "split";
  workspace?: string;
  harness?: string;
  /** The model last chosen for each harness. */
  models: Record<string, string>;
  permissions: Permissions;
  /** Kept apart, because choosing a terminal's sandbox must not let the next agent do everything unasked. */
  terminalPermissions: Permissions;
  checkout: CheckoutKind;
  /** Where a new agent's worktree goes. Absent for this machine. */
  host?: string;
}

const defaults: Preferences = {
  theme: "system",
  showSidebar: true,
  groupBy: "state",
  collapsedGroups: ["Snoozed", "Settled", "Archived"],
  showPanel: true,
  showFileList: true,
  diffStyle: "unified",
  models: {},
  permissions: "edits",
  terminalPermissions: "edits",
  checkout: "worktree",
};

export const usePreferences = create<Preferences>()(
  persist(() => defaults, { name: "spinney.preferences", storage: createJSONStorage(() => storage) }),
);

export function prefer(choices: Partial<Preferences>): void {
  usePreferences.setState(choices);
}
