import { api, useConnection } from "@/state/connection";
import { onDaemonEvents } from "@/state/events";
import { refresh } from "@/state/queries";
import { useQuery } from "@tanstack/react-query";
import { create } from "zustand";

const shellsKey = (agentId: string) => ["terminals", agentId];

onDaemonEvents((events) => {
  const changed = events.flatMap(({ kind, agentId }) => (kind === "terminals.updated" && agentId ? [agentId] : []));
  for (const agentId of new Set(changed)) void refreshShells(agentId);
});

export function refreshShells(agentId: string): Promise<void> {
  return refresh(shellsKey(agentId));
}

/** An agent's shells. They end with the daemon, so each daemon has a list of its own. */
export function useShells(agentId: string) {
  const pid = useConnection(({ daemon }) => daemon?.pid);
  return useQuery({
    queryKey: [...shellsKey(agentId), pid],
    queryFn: async () => (await api().terminals(agentId)).terminals.filter(({ purpose }) => purpose === "shell"),
  });
}

/** The terminal that each agent's pane shows. */
export const useChosenShell = create<Partial<Record<string, string>>>(() => ({}));
