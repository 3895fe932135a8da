import { useAgentsWhere } from "@/state/agents";
import { api } from "@/state/connection";
import { announce } from "@/state/operations";
import { useHarnesses } from "@/state/queries";
import { navigate } from "@/state/route";
import { showFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { create } from "zustand";
import { nameOf, type CandidateName } from "./facts";

export type Namer = (agent: Agent) => CandidateName;

/** All the candidates for an agent's task, in their order. */
export function useCandidates({ candidate }: Agent): { all: Agent[]; name: Namer } {
  const found = useAgentsWhere((other) => other.candidate !== undefined && other.candidate.group === candidate?.group);
  const all = useMemo(() => found.toSorted((a, b) => (a.candidate?.number ?? 0) - (b.candidate?.number ?? 0)), [found]);
  const harnesses = useHarnesses().data;
  return { all, name: (agent) => nameOf(agent, all, harnesses) };
}

/** What the agents' rows do not hold: their summaries, and the operation of the pick. */
export function useBestOf(agent: Agent, all: Agent[]) {
  const stamp = all.map(({ status, turns, rewoundTurns, candidate }) => [
    status,
    turns,
    rewoundTurns,
    candidate?.picked,
  ]);
  return useQuery({
    queryKey: ["best-of", agent.candidate?.group, stamp],
    queryFn: () => api().bestOf(agent.id),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

export function showCandidates({ id }: Agent): void {
  navigate({ screen: "agent", id, view: "best-of" });
}

/** For each group that is being changed, the candidate that is being picked or unpicked. */
const usePending = create<Partial<Record<string, string>>>(() => ({}));

export function usePendingPick({ candidate }: Agent): string | undefined {
  return usePending((pending) => pending[candidate?.group ?? ""]);
}

/** One at a time for a group, so that a double click does not act twice. */
async function change({ id, candidate }: Agent, failure: string, run: () => Promise<void>): Promise<void> {
  const group = candidate?.group ?? "";
  if (usePending.getState()[group]) return;
  usePending.setState({ [group]: id });
  await run().catch((thrown: unknown) => showFailure(failure, thrown));
  usePending.setState({ [group]: undefined });
}

export function pickCandidate(agent: Agent): void {
  void change(agent, "Could not pick the candidate", async () => {
    const { operation } = await api().pick(agent.id);
    announce(operation, "The others are discarded, with their work saved. Nothing was merged.");
  });
}

export function undoPick(agent: Agent): void {
  void change(agent, "Could not undo the pick", async () => {
    const { pick } = await api().bestOf(agent.id);
    announce(pick ? await api().undo(pick) : undefined);
  });
}
