import { api } from "@/state/connection";
import { setDraft, useDraft } from "@/state/drafts";
import type { Agent, CommitChoice } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";

/** The agent's draft fills the box only until the user types. After that it is offered beside their text. */
export function useCommitMessage(agent: Agent, choice: () => Promise<CommitChoice>) {
  const key = `${agent.id}.commit`;
  const typed = useDraft(key);
  const [touched, setTouched] = useState(typed !== "");
  const [drafted, setDrafted] = useState<string>();
  const running = useRef<AbortController>(null);
  const drafting = useMutation({
    mutationFn: async () => {
      running.current?.abort();
      const { signal } = (running.current = new AbortController());
      const { message } = await api().draftCommit(agent.id, await choice(), signal);
      setDrafted(message);
    },
  });
  useEffect(() => () => running.current?.abort(), []);

  const write = (text: string) => {
    if (!touched || text === drafted) setDrafted(undefined);
    setTouched(true);
    setDraft(key, text);
  };
  return {
    text: touched ? typed : (drafted ?? (drafting.isError ? agent.title : "")),
    touched,
    suggestion: touched && drafted !== typed ? drafted : undefined,
    write,
    dismissSuggestion: () => setDrafted(undefined),
    forget: () => setDraft(key, ""),
    draft: drafting.mutate,
    stopDrafting: () => {
      running.current?.abort();
      drafting.reset();
    },
    drafting: drafting.isPending,
    draftError: drafting.error,
  };
}

export type CommitMessage = ReturnType<typeof useCommitMessage>;
