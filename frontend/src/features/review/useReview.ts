import { api } from "@/state/connection";
import { refresh } from "@/state/queries";
import { useOnFocus } from "@/state/useOnFocus";
import type { Agent } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { viewerReady } from "@/ui/diffOptions";
import { loadReview, type Review } from "./loadReview";
import type { View } from "./view";

/** An agent's changes, read again whenever its files move on or come back into sight, and never while they are covered. */
export function useReview(agent: Agent, view: View, shown: boolean) {
  const [requested, setRequested] = useState<ReadonlySet<string>>(new Set());
  const stamp = JSON.stringify([
    agent.checkouts.map(({ path, base, changes }) => [path, base, changes.tree, changes.head, changes.error?.code]),
    view.scope === "turn" && [agent.turns, agent.status],
    requested.size,
  ]);
  const enabled = shown && agent.checkouts.length > 0;
  // The key leaves the stamp out: an agent that edits faster than a diff loads must not keep cancelling it.
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["review", agent.id, view],
    queryFn: async ({ client, queryKey }) => {
      const previous = client.getQueryData<{ review: Review }>(queryKey)?.review;
      const review = await loadReview(api(), { agentId: agent.id, view, requested, previous });
      if (review.files.length > 0) await viewerReady;
      return { stamp, review };
    },
    enabled,
    staleTime: 0,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    structuralSharing: false,
    gcTime: 60_000,
  });

  const behind = enabled && data !== undefined && data.stamp !== stamp && !isFetching && !error;
  useEffect(() => {
    if (behind) void refetch();
  }, [behind, data, refetch]);
  useRetryOnChange(stamp, enabled && error !== null, refetch);
  const reread = () => refresh(["review", agent.id]);
  useOnFocus(() => enabled && void reread());

  const request = (id: string) => setRequested((ids) => new Set(ids).add(id));
  return { review: data?.review, error, reread, requested, request };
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
