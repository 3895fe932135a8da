import { api } from "@/state/connection";
import { useOnFocus } from "@/state/useOnFocus";
import type { Agent, Scope } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { loadReview, type Review } from "./loadReview";

/** An agent's changes, read again whenever its files move on or the window regains focus. */
export function useReview(agent: Agent, scope: Scope) {
  const [requested, setRequested] = useState<ReadonlySet<string>>(new Set());
  const stamp = JSON.stringify([
    agent.checkouts.map(({ path, base, changes }) => [path, base, changes.tree, changes.head, changes.error?.code]),
    scope === "turn" && [agent.turns, agent.status],
    requested.size,
  ]);
  // The key leaves the stamp out: an agent that edits faster than a diff loads must not keep cancelling it.
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["review", agent.id, scope],
    queryFn: async ({ client, queryKey }) => {
      const previous = client.getQueryData<{ review: Review }>(queryKey)?.review;
      return { stamp, review: await loadReview(api(), { agentId: agent.id, scope, requested, previous }) };
    },
    enabled: agent.checkouts.length > 0,
    structuralSharing: false,
    refetchOnMount: "always",
    gcTime: 60_000,
  });

  const behind = data !== undefined && data.stamp !== stamp && !isFetching && !error;
  useEffect(() => {
    if (behind) void refetch();
  }, [behind, data, refetch]);
  useRetryOnChange(stamp, error !== null, refetch);
  useOnFocus(() => void refetch({ cancelRefetch: false }));

  const request = (id: string) => setRequested((ids) => new Set(ids).add(id));
  return { review: data?.review, error, refetch, request };
}

/** After a failure, tries once for each stamp. */
function useRetryOnChange(stamp: string, failed: boolean, retry: () => Promise<unknown>): void {
  const tried = useRef(stamp);
  useEffect(() => {
    if (!failed || tried.current === stamp) return;
    tried.current = stamp;
    void retry();
  }, [stamp, failed, retry]);
}
