import { api } from "@/state/connection";
import { toastOnFailure } from "@/ui/toasts";
import type { Agent, DefinitionSpec } from "@sdk";
import { create } from "zustand";

export interface Defining {
  kind: "definition";
  spec: DefinitionSpec;
  /** It changes the one of this name. */
  editing?: boolean;
  /** The workspace that it could be kept in. */
  workspace?: string;
}

type Open = Defining | { kind: "start"; parent: Agent; definition?: string };

export const useSubagentDialog = create<{ open?: Open }>(() => ({}));

export function open(dialog: Open): void {
  useSubagentDialog.setState({ open: dialog });
}

export function close(): void {
  useSubagentDialog.setState({ open: undefined });
}

export function saveAsDefinition({ id, workspace }: Agent): void {
  const draft = async () => open({ kind: "definition", spec: await api().draftDefinition(id), workspace });
  toastOnFailure("Could not read the subagent", draft());
}
