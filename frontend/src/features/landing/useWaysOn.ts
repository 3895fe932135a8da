import { api } from "@/state/connection";
import { canLand, landAgents } from "@/state/landing";
import { undoOperation } from "@/state/operations";
import type { Agent, Landing } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { refreshLandings } from "./landings";
import { isPending } from "./wording";

type WaysOn = Partial<Record<"cancel" | "dismiss" | "undo" | "again", () => void>> & { busy: boolean; error: unknown };

/** What can be done about a landing now. Each is absent while it does not apply. */
export function useWaysOn(landing: Landing | undefined, agent: Agent | undefined): WaysOn {
  const step = useMutation({ mutationFn: (call: () => Promise<unknown>) => call(), onSettled: refreshLandings });
  const state = { busy: step.isPending, error: step.error };
  if (!landing) return state;
  const { id, operation, method, message, skipHooks } = landing;
  const when = (applies: boolean, call: () => Promise<unknown>) => (applies ? () => step.mutate(call) : undefined);
  const mayRetry = !isPending(landing) && landing.state !== "landed" && agent && canLand(agent);
  return {
    ...state,
    cancel: when(isPending(landing), () => api().cancelLanding(id)),
    dismiss: when(!isPending(landing), () => api().dismissLanding(id)),
    undo: operation && when(landing.state === "landed" && !operation.expired, () => undoOperation(operation)),
    again: mayRetry ? () => landAgents([agent], { method, message, skipHooks }) : undefined,
  };
}
