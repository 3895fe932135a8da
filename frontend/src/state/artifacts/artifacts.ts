import { showToast, toastOnFailure } from "@/ui/toasts";
import type { Agent, Artifact } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { create } from "zustand";
import { bridge } from "@/state/bridge";
import { api } from "@/state/connection";
import { onDaemonEvents } from "@/state/events";
import { download } from "@/state/exporting";
import { refresh } from "@/state/queries";

const keyOf = (agentId: string) => ["artifacts", agentId];

/** Oldest first. */
export function useArtifacts(agentId: string) {
  return useQuery({ queryKey: keyOf(agentId), queryFn: async () => (await api().artifacts(agentId)).artifacts });
}

onDaemonEvents((events) => {
  const savers = events.flatMap(({ agentId, item }) => (agentId && item?.kind === "artifact" ? [agentId] : []));
  for (const agentId of new Set(savers)) void refresh(keyOf(agentId));
});

/** Each of these dialogs opens over the one before it. */
interface ArtifactDialogs {
  gallery?: { agentId: string };
  viewer?: { agentId: string; artifact: Artifact };
  attach?: { agentId: string; artifactIds: string[] };
}

export const useArtifactDialogs = create<ArtifactDialogs>(() => ({}));

export function openArtifacts(agentId: string): void {
  useArtifactDialogs.setState({ gallery: { agentId } });
}

export function viewArtifact(agentId: string, artifact: Artifact): void {
  useArtifactDialogs.setState({ viewer: { agentId, artifact } });
}

export function openAttach(agentId: string, artifactIds: string[]): void {
  useArtifactDialogs.setState({ attach: { agentId, artifactIds } });
}

export function hasPullRequest(agent: Agent | undefined): boolean {
  return Boolean(agent?.pullRequests?.length);
}

export function saveArtifact(agentId: string, artifact: Artifact): void {
  toastOnFailure(`Could not save ${artifact.name}`, save(agentId, artifact));
}

async function save(agentId: string, { id, name }: Artifact): Promise<void> {
  const desktop = bridge();
  if (!desktop) {
    download(name, new Blob([await api().attachment(agentId, id)], { type: "application/octet-stream" }));
    return;
  }
  const path = await desktop.SaveArtifact(agentId, id, name);
  if (path) showToast({ level: "done", title: `Saved ${name}`, lines: [path] });
}
