import { isBusy } from "@/state/agentFacts";
import { api } from "@/state/connection";
import { editProposal, publishForm } from "@/state/publishForm";
import { showToast } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useRef } from "react";

/** The text that Spinney drafts from the change and its checks. It is not drafted again at each edit of a turn. */
export function useProposals(agent: Agent, enabled: boolean) {
  const { id, title, turns, checkouts, checks = [] } = agent;
  const sources = [
    title,
    turns,
    checkouts.map(({ changes }) => [changes.tree, changes.head]),
    checks.map(({ id, state, stale }) => [id, state, stale]),
  ];
  return useQuery({
    queryKey: ["proposals", id, isBusy(agent) || sources],
    queryFn: async () => (await api().draftPullRequests(id)).proposals,
    enabled,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

/** Has a copy of the agent write the text. It counts as the user's from then on, and what it replaces is offered back. */
export function useAgentsText({ id }: Agent, root: string) {
  const running = useRef<AbortController>(null);
  const { mutate, reset, isPending, error } = useMutation({
    mutationFn: async () => {
      const { signal } = (running.current = new AbortController());
      const [written] = (await api().draftPullRequests(id, { root, askAgent: true }, signal)).proposals;
      if (!written) throw new Error("There are no changes to describe.");
      const { title, body } = publishForm(id).edits?.[root] ?? {};
      editProposal(id, root, { title: written.title, body: written.body });
      if (title !== undefined || body !== undefined) offerBack(id, root, title, body);
    },
  });
  const cancel = () => {
    running.current?.abort();
    reset();
  };
  return { ask: () => mutate(), cancel, writing: isPending, error };
}

export function offerBack(agentId: string, root: string, title: string | undefined, body: string | undefined): void {
  const run = () => editProposal(agentId, root, { title, body });
  showToast({ level: "info", title: "Your text was replaced", action: { label: "Undo", run } });
}
