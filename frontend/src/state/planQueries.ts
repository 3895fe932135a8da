import type { Agent, Plan } from "@sdk";
import { useQueries, useQuery } from "@tanstack/react-query";
import { api } from "./connection";
import { onDaemonEvents } from "./events";
import { queryClient, refresh } from "./queries";

/** With no ID, it stands for every agent's. */
const planKey = (agentId?: string) => (agentId ? ["plan", agentId] : ["plan"]);

const planQuery = (agentId: string) => ({ queryKey: planKey(agentId), queryFn: () => api().plan(agentId) });

export function refreshPlan(agentId: string | undefined): Promise<void> {
  return refresh(planKey(agentId));
}

const reading = new Map<string | undefined, { again: boolean }>();

/** Reads one at a time. A busy plan changes faster than it is read, and each read would cancel the one before. */
async function follow(agentId: string | undefined): Promise<void> {
  const underWay = reading.get(agentId);
  if (underWay) {
    underWay.again = true;
    return;
  }
  const read = { again: true };
  reading.set(agentId, read);
  while (read.again) {
    read.again = false;
    await refreshPlan(agentId);
  }
  reading.delete(agentId);
}

onDaemonEvents((events) => {
  const changed = events.filter(({ kind }) => kind === "plan.updated").map(({ agentId }) => agentId);
  for (const agentId of new Set(changed)) void follow(agentId);
});

/** An agent's plan, kept up to date. An agent that has none costs no request. */
export function usePlan(agent: Agent | undefined): { plan?: Plan; error: Error | null; reload: () => void } {
  const [id, enabled] = [agent?.id ?? "", agent?.plan !== undefined];
  const { data, error, refetch } = useQuery({ ...planQuery(id), enabled });
  return { plan: enabled ? data : undefined, error: enabled ? error : null, reload: () => void refetch() };
}

const loaded = (results: { data?: Plan }[]) => results.flatMap(({ data }) => data ?? []);

/** Those of these agents' plans that have been read, kept up to date. */
export function usePlans(agents: Agent[]): Plan[] {
  return useQueries({ queries: agents.map(({ id }) => planQuery(id)), combine: loaded });
}

export function loadedPlans(agents: Agent[]): Plan[] {
  return agents.flatMap(({ id }) => queryClient.getQueryData<Plan>(planKey(id)) ?? []);
}
