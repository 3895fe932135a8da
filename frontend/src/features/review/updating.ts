import { isBusy, worksInWorktree } from "@/state/agentFacts";
import { api } from "@/state/connection";
import { refresh } from "@/state/queries";
import { useOnFocus } from "@/state/useOnFocus";
import { listed } from "@/ui/format";
import type { Agent, UpdatePreview } from "@sdk";
import { useQuery } from "@tanstack/react-query";

/** No event tells of a commit to the base branch, so it is read whenever it is wanted afresh. */
export function useUpdatePreview({ id, checkouts }: Agent, enabled: boolean) {
  const query = useQuery({
    queryKey: ["update-preview", id, checkouts.map(({ base, changes }) => [base, changes.head])],
    queryFn: () => api().previewUpdate(id),
    enabled,
    staleTime: 0,
    gcTime: 0,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  useOnFocus(() => enabled && void refresh(["update-preview", id]));
  return query;
}

/** The preview, while there is something to bring and the agent is free to take it. */
export function useBehind(agent: Agent, shown: boolean): UpdatePreview | undefined {
  const possible = worksInWorktree(agent) && !isBusy(agent);
  const { data, error } = useUpdatePreview(agent, shown && possible);
  return possible && !error && data?.behind ? data : undefined;
}

export function baseName({ roots }: UpdatePreview): string {
  const names = new Set(roots.filter(({ skipped }) => !skipped).map(({ baseBranch }) => baseBranch));
  return listed([...names]) || "the base branch";
}
