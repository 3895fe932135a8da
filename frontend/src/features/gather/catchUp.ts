import { api } from "@/state/connection";
import { announce } from "@/state/operations";
import { count } from "@/ui/format";
import { showToast } from "@/ui/toasts";
import type { Agent } from "@sdk";

/** Brings the parent's newer files into a subagent, which gets a turn to settle any conflicts. */
export async function catchUp({ id }: Agent): Promise<void> {
  const { operation, conflicts = [] } = await api().catchUp(id);
  const resolving = conflicts.length > 0 ? `The subagent is resolving ${count(conflicts.length, "file")}` : undefined;
  if (operation) announce(operation, resolving && `${resolving}. Merge it once it has finished.`);
  else showToast({ level: "info", title: resolving ?? "It already has its parent’s files" });
}
