import { api, useConnection } from "@/state/connection";
import { onDaemonEvents } from "@/state/events";
import { refresh } from "@/state/queries";
import type { Agent } from "@sdk";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";

const desktopKey = (agentId: string) => ["desktop", agentId];

onDaemonEvents((events) => {
  const changed = events.filter(({ kind }) => kind === "desktop.updated").map(({ agentId }) => agentId);
  for (const agentId of new Set(changed)) if (agentId) void refreshDesktop(agentId);
});

export function refreshDesktop(agentId: string): Promise<void> {
  return refresh(desktopKey(agentId));
}

/** A daemon that was killed, or a pod that sleeps, raises no event, so it is also read again when the way to it changes. */
export function useDesktop({ id, host, remote }: Agent, wanted: boolean) {
  const online = useConnection(({ status }) => status === "online");
  const enabled = wanted && online;
  const link = remote?.link;
  useEffect(() => {
    if (enabled) void refreshDesktop(id);
  }, [id, host, link, enabled]);
  return useQuery({ queryKey: desktopKey(id), queryFn: () => api().desktop(id), enabled });
}

/** Runs a request, and stays pending until its result is on screen. */
export function useDesktopStep(agentId: string) {
  return useMutation({
    mutationFn: (request: () => Promise<unknown>) => request(),
    onSettled: () => refreshDesktop(agentId),
  });
}
