import { api } from "@/state/connection";
import { onDaemonEvents } from "@/state/events";
import { refresh } from "@/state/queries";
import { useOnFocus } from "@/state/useOnFocus";
import type { Agent, RunScript } from "@sdk";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";

/** With no ID, it stands for every agent's. */
const scriptsKey = (agentId?: string) => (agentId ? ["scripts", agentId] : ["scripts"]);

onDaemonEvents((events) => {
  const changed = events.filter(({ kind }) => kind === "runs.updated").map(({ agentId }) => agentId);
  for (const agentId of new Set(changed)) void refresh(scriptsKey(agentId));
});

/** Reads them again whenever their file may have changed. */
export function useScripts({ id, checkouts, discarded }: Agent, shown: boolean) {
  const query = useQuery({ queryKey: scriptsKey(id), queryFn: () => api().scripts(id) });
  const files = JSON.stringify([discarded, checkouts.map(({ path, changes }) => [path, changes.tree])]);
  useEffect(() => {
    if (shown) void refresh(scriptsKey(id));
  }, [id, files, shown]);
  useOnFocus(() => shown && void query.refetch());
  return query;
}

export interface Step {
  kind: "start" | "approve" | "stop";
  script: RunScript;
}

/** It stays pending until the result is on screen. */
export function useScriptStep(agentId: string) {
  return useMutation({
    mutationFn: ({ kind, script: { root, name, digest } }: Step) =>
      kind === "stop"
        ? api().stopScript(agentId, { root, name })
        : api().startScript(agentId, { root, name, restart: true, approve: kind === "approve" ? digest : undefined }),
    onSettled: () => refresh(scriptsKey(agentId)),
  });
}
