import { setDraft, useDraft } from "@/state/drafts";
import { asApiError, type Agent } from "@sdk";
import { useEffectEvent, useLayoutEffect, useState } from "react";
import type { CommitPlan } from "./commitPlan";
import { askForMessage, askOnce, keepDrafted, stopAsking, useDraftedMessage } from "./draftedMessages";

/** The agent's draft fills the box only until the user types. After that it is offered beside their text. */
export function useCommitMessage(agent: Agent, plan: CommitPlan, listed: boolean) {
  const key = `${agent.id}.commit`;
  const typed = useDraft(key);
  const [touched, setTouched] = useState(typed.trim() !== "");
  const kept = useDraftedMessage(agent.id);
  // Until the files are listed, what was kept may be about other changes.
  const [drafted, asking] = listed ? [kept.drafted, kept.asking] : [];

  const askIfEmpty = useEffectEvent(() => {
    if (!touched && plan.chosen.length > 0) askOnce(agent.id, plan);
  });
  useLayoutEffect(() => {
    if (listed) askIfEmpty();
  }, [listed]);

  const dismissSuggestion = () => drafted && keepDrafted(agent.id, { ...drafted, seen: true });
  const write = (text: string) => {
    if (!touched || text === drafted?.message) dismissSuggestion();
    setTouched(true);
    setDraft(key, text);
  };
  const draft = () => {
    if (typed.trim() === "") setTouched(false);
    void askForMessage(agent.id, plan);
  };
  const forget = () => {
    setDraft(key, "");
    keepDrafted(agent.id, undefined);
  };
  const suggestion = touched && !drafted?.seen && drafted?.message !== typed ? drafted?.message : undefined;
  const origin = drafted?.digest === plan.digest ? "Drafted by the agent" : "Drafted by the agent, for other changes";
  return {
    text: touched ? typed : (drafted?.message ?? (asking?.error ? agent.title : "")),
    touched,
    suggestion,
    status: asking?.error ? asApiError(asking.error).message : drafted && (!touched || suggestion) ? origin : "",
    drafting: asking?.running !== undefined,
    write,
    dismissSuggestion,
    forget,
    draft,
    stopDrafting: () => stopAsking(agent.id),
  };
}

export type CommitMessage = ReturnType<typeof useCommitMessage>;
