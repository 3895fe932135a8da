import { showToast, toastOnFailure } from "@/ui/toasts";
import type { DaemonEvent, Workspace } from "@sdk";
import { create } from "zustand";
import { bridge } from "./bridge";
import { api } from "./connection";
import { closeDialog, openDialog } from "./dialogs";
import { prefer } from "./preferences";

/** Oldest first. The stream starts at this list's cursor, so every event applies. */
export const useWorkspaces = create<Workspace[]>(() => []);

export function useWorkspace(id: string): Workspace | undefined {
  return useWorkspaces((all) => all.find((workspace) => workspace.id === id));
}

export function setWorkspaces(workspaces: Workspace[]): void {
  useWorkspaces.setState(workspaces, true);
}

export function applyWorkspaceEvent({ kind, workspace }: DaemonEvent): void {
  if (!workspace) return;
  const all = useWorkspaces.getState();
  const index = all.findIndex(({ id }) => id === workspace.id);
  if (kind === "workspace.removed") setWorkspaces(all.filter(({ id }) => id !== workspace.id));
  if (kind === "workspace.updated") setWorkspaces(index < 0 ? [...all, workspace] : all.with(index, workspace));
}

/** Asks for any number of folders and a name, or for a .code-workspace file. */
export function composeWorkspace(): void {
  openDialog({ kind: "add-folder" });
}

/** Asks for a folder: with the system's dialog in the window, and with a path field in a browser. */
export function chooseFolder(): void {
  const native = bridge();
  if (!native) {
    composeWorkspace();
    return;
  }
  const pick = async () => {
    const path = await native.PickFolder();
    if (path) await addWorkspace([path]).catch((error: unknown) => openDialog({ kind: "add-folder", path, error }));
  };
  toastOnFailure("Could not open the folder dialog", pick());
}

/** Adds a workspace, chooses it for the next agent, and asks for trust if it has none. */
export async function addWorkspace(roots: string[], name?: string, host?: string): Promise<void> {
  const workspace = await api().addWorkspace(roots, name, host);
  const { warnings = [] } = workspace;
  if (warnings.length > 0) showToast({ level: "warning", title: "Some folders were left out", lines: warnings });
  prefer({ workspace: workspace.id });
  if (workspace.trusted) closeDialog();
  else openDialog({ kind: "trust", workspace });
}
