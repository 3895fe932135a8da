import type { Agent, OpenPullRequests, Proposal } from "@sdk";
import { useMemo } from "react";
import { draftOf, setDraft, useDraft } from "./drafts";

export type ProposalEdits = Partial<Omit<Proposal, "root">>;

/** What the user has chosen and typed for an agent's next push. It survives a reload and a failure. */
export interface PublishForm extends Omit<OpenPullRequests, "root" | "proposals"> {
  /** By root. What is not here follows the draft. */
  edits?: Record<string, ProposalEdits | undefined>;
}

const keyOf = (agentId: string) => `${agentId}.publish`;

function parse(kept: string): PublishForm {
  try {
    const form: unknown = JSON.parse(kept);
    return typeof form === "object" && form !== null ? form : {};
  } catch {
    return {};
  }
}

export function usePublishForm(agentId: string): PublishForm {
  const kept = useDraft(keyOf(agentId));
  return useMemo(() => parse(kept), [kept]);
}

export function publishForm(agentId: string): PublishForm {
  return parse(draftOf(keyOf(agentId)));
}

export function changePublishForm(agentId: string, change: PublishForm): void {
  const kept = JSON.stringify({ ...publishForm(agentId), ...change });
  setDraft(keyOf(agentId), kept === "{}" ? "" : kept);
}

/** A field that is set to undefined follows the draft again. */
export function editProposal(agentId: string, root: string, change: ProposalEdits): void {
  const { edits } = publishForm(agentId);
  changePublishForm(agentId, { edits: { ...edits, [root]: { ...edits?.[root], ...change } } });
}

/** Forgets what a push has used, and the text of the pull requests that it opened. */
export function clearPublishForm({ id }: Agent, opened: string[] = []): void {
  const { edits = {}, draft, fork } = publishForm(id);
  const left = Object.entries(edits).filter(([root]) => !opened.includes(root));
  setDraft(keyOf(id), "");
  if (left.length > 0 || opened.length === 0)
    changePublishForm(id, { draft, fork, edits: left.length > 0 ? Object.fromEntries(left) : undefined });
}
