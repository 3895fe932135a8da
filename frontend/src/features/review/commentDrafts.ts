import { storage } from "@/state/storage";
import type { Comment, Range } from "@sdk";
import { useMemo } from "react";
import { create } from "zustand";

/** A comment that is being written or rewritten. Its text is kept apart, so that typing redraws only its own box. */
export interface Draft extends Pick<Comment, "root" | "path" | "side" | "line" | "endLine" | "quote"> {
  /** That of the comment which it rewrites, if any. */
  id: string;
  /** Those that its lines were counted in, however the file has changed since. */
  ranges: Range[];
}

const listKey = (agentId: string) => `spinney.comment-drafts.${agentId}`;
const textKey = (id: string) => `spinney.comment-draft.${id}`;

const useStored = create<Record<string, string>>(() => ({}));
const read = (key: string, stored = useStored.getState()) => stored[key] ?? storage.getItem(key) ?? "";

function write(key: string, value: string): void {
  if (value) storage.setItem(key, value);
  else storage.removeItem(key);
  useStored.setState({ [key]: value });
}

function parse(list: string): Draft[] {
  try {
    const drafts: unknown = JSON.parse(list);
    return Array.isArray(drafts) ? (drafts as Draft[]) : [];
  } catch {
    return [];
  }
}

function keep(agentId: string, change: (drafts: Draft[]) => Draft[]): void {
  const drafts = change(parse(read(listKey(agentId))));
  write(listKey(agentId), drafts.length > 0 ? JSON.stringify(drafts) : "");
}

/** They survive a change of scope, a reload and a failure to save. */
export function useCommentDrafts(agentId: string): Draft[] {
  const list = useStored((stored) => read(listKey(agentId), stored));
  return useMemo(() => parse(list), [list]);
}

export function useDraftText(id: string): string {
  return useStored((stored) => read(textKey(id), stored));
}

export function draftText(id: string): string {
  return read(textKey(id));
}

export function setDraftText(id: string, text: string): void {
  write(textKey(id), text);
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
