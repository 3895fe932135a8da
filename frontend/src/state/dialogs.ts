import type { Agent, PromotePreview, Workspace } from "@sdk";
import { create } from "zustand";

/** Dialogs that more than one feature opens. The shell draws them. */
type OpenDialog =
  | { kind: "rename"; agent: Agent }
  | { kind: "promote"; agent: Agent; preview: PromotePreview }
  | { kind: "branch-switched"; agent: Agent; message: string }
  | { kind: "add-folder"; path?: string; error?: unknown }
  | { kind: "trust"; workspace: Workspace }
  | { kind: "paste-key"; provider?: string }
  | { kind: "local-model" }
  | { kind: "agent-config"; agent: Agent }
  | { kind: "workspace-config"; workspace: Workspace };

export const useDialog = create<{ dialog?: OpenDialog }>(() => ({}));

export function openDialog(dialog: OpenDialog): void {
  useDialog.setState({ dialog });
}

export function closeDialog(): void {
  useDialog.setState({ dialog: undefined });
}
