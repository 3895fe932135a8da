import { api } from "@/state/connection";
import { showToast } from "@/ui/toasts";
import type { TellOfConflict } from "@sdk";
import { useMutation } from "@tanstack/react-query";

/** Steers an agent and another away from their conflict, and says which was asked to give way. */
export function useTellBoth(agentId: string) {
  return useMutation({
    mutationFn: (request: TellOfConflict) => api().tellOfConflict(agentId, request),
    onSuccess: ({ keeps, givesWay, warnings = [] }) =>
      showToast({
        level: warnings.length > 0 ? "warning" : "done",
        title: warnings.length > 0 ? "Told one of the agents" : "Told both agents",
        lines: [`“${givesWay.title}” will rework its change, and “${keeps.title}” keeps its own.`, ...warnings],
      }),
  });
}
