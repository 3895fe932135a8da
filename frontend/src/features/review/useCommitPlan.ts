import { canMove } from "@/state/agentFacts";
import { api } from "@/state/connection";
import { queryClient } from "@/state/queries";
import { among, fileId } from "@/ui/roots";
import type { Agent, CommitChoice } from "@sdk";
import { queryOptions, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { ticked, withFiles, type Choice, type Listed } from "./choice";
import { planCommit, type Uncommitted } from "./commitPlan";
import { usePane } from "./pane";

const nothing: Uncommitted = { ranges: [], files: [], usual: [] };

async function loadUncommitted(agent: Agent, ignoreWhitespace: boolean): Promise<Uncommitted> {
  const [uncommitted, sinceStart] = await Promise.all([
    api().changes(agent.id, "uncommitted", undefined, ignoreWhitespace || undefined),
    canMove(agent) ? api().changes(agent.id, "all") : undefined,
  ]);
  const files = uncommitted.files.map((change) => ({ id: fileId(change), change, ignoreWhitespace }));
  const isAgents = sinceStart ? among(sinceStart.files) : () => true;
  return { ranges: uncommitted.ranges, files, usual: files.filter(({ change }) => isAgents(change)) };
}

/** The uncommitted files, and which of them the commit takes. The pane keeps the choice, so that it outlasts the dialog. */
export function useCommitPlan() {
  const { agent, view, allFiles, choice: inPane, setChoice } = usePane();
  const query = queryOptions({
    queryKey: ["uncommitted", agent.id, view.ignoreWhitespace],
    queryFn: () => loadUncommitted(agent, view.ignoreWhitespace),
    gcTime: 0,
    refetchOnMount: "always",
  });
  const { data, error, refetch } = useQuery(query);
  const [ticks, setTicks] = useState<Choice>();
  const list = data ?? nothing;
  const plan = useMemo(
    () => planCommit(list, ticks ?? standing(inPane, allFiles, list)),
    [list, ticks, inPane, allFiles],
  );

  const choose = (some: Listed[]) => {
    const after = withFiles(plan.choice, some, ticked(plan.choice, some) !== true);
    setTicks(after);
    setChoice(planCommit(list, after).isUsual ? new Map() : after);
  };
  // It waits for the list, since a quick typist is done before that is.
  const requestOnceListed = async (): Promise<CommitChoice> => {
    const list = await queryClient.query({ ...query, staleTime: "static" });
    const { chosen, request } = planCommit(list, ticks ?? standing(inPane, allFiles, list));
    if (chosen.length > 0) return request;
    throw new Error(list.files.length > 0 ? "Choose at least one file." : "Nothing is uncommitted.");
  };
  return { ...list, ...plan, listed: data !== undefined, error, refetch, choose, requestOnceListed };
}

/** A choice stands while any of its files is there. Hunks that have lapsed must not turn into everything. */
function standing(choice: Choice, inPane: Listed[], { files }: Uncommitted): Choice | undefined {
  return [...inPane, ...files].some(({ id }) => choice.has(id)) ? choice : undefined;
}
