import { api } from "@/state/connection";
import { onDaemonEvents } from "@/state/events";
import { refresh } from "@/state/queries";
import type { Agent, Plan } from "@sdk";
import { useMutation, useQuery } from "@tanstack/react-query";

/** With no ID, it stands for every agent's. */
const planKey = (agentId?: string) => (agentId ? ["plan", agentId] : ["plan"]);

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
    await refresh(planKey(agentId));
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
  const { data, error, refetch } = useQuery({ queryKey: planKey(id), queryFn: () => api().plan(id), enabled });
  return { plan: enabled ? data : undefined, error: enabled ? error : null, reload: () => void refetch() };
}

/** Makes one call about a plan, and stays busy until its result is on screen. */
export function usePlanCall(agentId: string, onDone?: () => void) {
  const { mutate, isPending, error } = useMutation({
    mutationFn: async (call: () => Promise<unknown>) => {
      await call();
      await refresh(planKey(agentId));
      onDone?.();
    },
  });
  return { call: mutate, busy: isPending, error };
}
