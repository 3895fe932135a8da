import { draftOf, setDraft, useDraft } from "@/state/drafts";
import type { Comment, Range } from "@sdk";
import { useMemo } from "react";

/** A comment that is being written or rewritten. Its text is kept apart, so that typing redraws only its own box. */
export interface Draft extends Pick<Comment, "root" | "path" | "side" | "line" | "endLine" | "quote"> {
  /** That of the comment which it rewrites, if any. */
  id: string;
  /** Those that its lines were counted in, however the file has changed since. */
  ranges: Range[];
}

const listKey = (agentId: string) => `${agentId}.comments`;
const textKey = (id: string) => `comment.${id}`;

function parse(list: string): Draft[] {
  try {
    const drafts: unknown = JSON.parse(list);
    return Array.isArray(drafts) ? (drafts as Draft[]) : [];
  } catch {
    return [];
  }
}

function keep(agentId: string, change: (drafts: Draft[]) => Draft[]): void {
  const drafts = change(parse(draftOf(listKey(agentId))));
  setDraft(listKey(agentId), drafts.length > 0 ? JSON.stringify(drafts) : "");
}

/** They survive a change of scope, a reload and a failure to save. */
export function useCommentDrafts(agentId: string): Draft[] {
  const list = useDraft(listKey(agentId));
  return useMemo(() => parse(list), [list]);
}

export function useDraftText(id: string): string {
  return useDraft(textKey(id));
}

export function draftText(id: string): string {
  return draftOf(textKey(id));
}

export function setDraftText(id: string, text: string): void {
  setDraft(textKey(id), text);
}

/** Boxes in which nothing was typed give way to it. */
export function openDraft(agentId: string, draft: Draft, text: string): void {
  keep(agentId, (drafts) => [...drafts.filter(({ id }) => id !== draft.id && draftText(id).trim()), draft]);
  setDraftText(draft.id, text);
}

export function closeDraft(agentId: string, id: string): void {
  keep(agentId, (drafts) => drafts.filter((draft) => draft.id !== id));
  setDraftText(id, "");
}
