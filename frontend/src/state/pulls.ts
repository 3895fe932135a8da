import type { Agent, Publications } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { api } from "./connection";
import { onDaemonEvents } from "./events";
import { queryClient, refresh } from "./queries";
import { useOnFocus } from "./useOnFocus";

const allKey = ["publications"];
const keyOf = (agentId: string) => [...allKey, agentId];

/** How each of an agent's roots stands with its remote and its pull request. The daemon watches the forge. */
export function usePublications({ id }: Agent, enabled: boolean) {
  const query = useQuery({
    queryKey: keyOf(id),
    queryFn: () => api().publications(id),
    enabled,
    // No event tells of a remote that was added, or of a push from a terminal.
    staleTime: 0,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  useOnFocus(() => enabled && void rereadPublications(id));
  return query;
}

/** Shows a mutation's answer without waiting for its event. */
export async function showPublications(agentId: string, call: Publications | Promise<Publications>) {
  const publications = await call;
  queryClient.setQueryData(keyOf(agentId), publications);
  return publications;
}

/** For each agent that is being read, whether it has changed again since that began. */
const reading = new Map<string, boolean>();

/** One reading at a time, so that an agent which changes faster than it can be read is still shown. */
export async function rereadPublications(agentId: string): Promise<void> {
  const underWay = reading.has(agentId);
  reading.set(agentId, true);
  if (underWay) return;
  while (reading.get(agentId)) {
    reading.set(agentId, false);
    await refresh(keyOf(agentId));
  }
  reading.delete(agentId);
}

/** What of an agent its next step depends on. */
function stampOf({ status, checkouts, pullRequests, autopilot, archived, discarded, remote }: Agent): string {
  const files = checkouts.map(({ path, branch, base, changes }) => [path, branch, base, changes.tree, changes.head]);
  return JSON.stringify([status, files, pullRequests, autopilot?.state, archived, discarded, remote?.link]);
}

const stamps = new Map<string, string>();

/** The agents whose autopilot is at work on another host. */
const flying = new Set<string>();

/** A host reads the forge for itself, so what made its autopilot finish may not be known here yet. */
function catchUpWithHost({ id, remote, autopilot }: Agent): void {
  if (remote && (autopilot?.state === "watching" || autopilot?.state === "fixing")) flying.add(id);
  // A failure leaves the last reading, which the next one replaces.
  else if (flying.delete(id)) showPublications(id, api().publications(id, true)).catch(() => undefined);
}

onDaemonEvents((events) => {
  const stale = new Set<string>();
  for (const { kind, agentId, agent } of events) {
    if (kind === "pull_requests.updated" && agentId) stale.add(agentId);
    if (kind === "agent.updated" && agent && stamps.get(agent.id) !== stampOf(agent)) {
      stamps.set(agent.id, stampOf(agent));
      stale.add(agent.id);
      catchUpWithHost(agent);
    }
  }
  for (const agentId of stale) void rereadPublications(agentId);
  if (events.some(({ kind }) => ["forges.updated", "settings.updated", "workspace.updated"].includes(kind)))
    void refresh(allKey);
});
