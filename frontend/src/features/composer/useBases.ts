import { api } from "@/state/connection";
import { useOnFocus } from "@/state/useOnFocus";
import type { Workspace } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { fetchedBase, type Base } from "./start";

const fetchFreshMs = 60_000;

/**
 * What a worktree of a trusted workspace can start from. The remote is asked only once `wanted` is set, so opening
 * the window contacts nobody, and nothing waits for its answer.
 */
export function useBases({ id, roots }: Workspace, base: Base | undefined, wanted: boolean) {
  const { data, error, refetch } = useQuery({
    queryKey: ["bases", id],
    queryFn: () => api().bases(id),
    refetchOnMount: "always",
  });
  useOnFocus(() => void refetch({ cancelRefetch: false }));

  const branch = base?.fetchedFor ?? base?.ref ?? data?.current ?? "";
  const upstream = useQuery({
    queryKey: ["fetched", id, branch],
    queryFn: () => api().fetchBase(id, branch),
    // One commit cannot be the base of several repositories.
    enabled: wanted && roots.length === 1 && data?.branches.includes(branch) === true,
    staleTime: fetchFreshMs,
    gcTime: 0,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  return { bases: data, error, refetch, fetched: fetchedBase(branch, upstream.data), fetchError: upstream.error };
}
