import { refreshPlan } from "@/state/planQueries";
import { useMutation } from "@tanstack/react-query";

/** Makes one call about a plan, and stays busy until its result is on screen. */
export function usePlanCall(agentId: string, onDone?: () => void) {
  const { mutate, isPending, error } = useMutation({
    mutationFn: async (call: () => Promise<unknown>) => {
      await call();
      await refreshPlan(agentId);
      onDone?.();
    },
  });
  return { call: mutate, busy: isPending, error };
}
