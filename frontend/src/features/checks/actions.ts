import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { onDaemonEvents } from "@/state/events";
import { refresh } from "@/state/queries";
import { useOnFocus } from "@/state/useOnFocus";
import type { Agent } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";

const checksKey = ["checks"];

export function refreshChecks(): Promise<void> {
  return refresh(checksKey);
}

/**
 * How an agent's checks are defined. Its results are on the agent itself. Reading this also
 * makes the daemon look at the files, so that an edit made in another program shows as stale.
 */
export function useCheckDefinitions({ id, turns, status }: Agent, shown: boolean) {
  const query = useQuery({
    queryKey: [...checksKey, id],
    queryFn: () => api().checks(id),
    enabled: shown,
    staleTime: 0,
  });
  useOnFocus(() => shown && void query.refetch());
  // An agent in the main checkout may have edited the project's file, and so may an apply or a landing.
  useEffect(() => () => void refresh([...checksKey, id]), [id, turns, status]);
  useEffect(
    () =>
      onDaemonEvents((events) => {
        const changing = ["workspace.updated", "settings.updated", "operation.updated"];
        if (events.some(({ kind }) => changing.includes(kind))) void refresh([...checksKey, id]);
      }),
    [id],
  );
  return query;
}

export function runChecks({ id }: Agent, names?: string[]) {
  return api().runChecks(id, { names, again: true });
}

export function stopChecks({ id }: Agent) {
  return api().stopChecks(id);
}

export function fixChecks({ id }: Agent): Promise<Agent> {
  return stored(api().fixChecks(id));
}

/** One that the user discarded has no files. Cleanup's are brought back when needed. */
export function canRunChecks({ discarded }: Agent): boolean {
  return !discarded || discarded.automatic;
}
