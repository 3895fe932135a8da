import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { count } from "@/ui/format";
import { showFailure, showToast, toastOnFailure } from "@/ui/toasts";
import type { Comment, Range } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useMemo, useRef, useState } from "react";
import { closeDraft, draftText, openDraft, useCommentDrafts, type Draft } from "./commentDrafts";
import type { LineRange } from "./cursor";
import type { DrawnFile } from "./drawnFiles";
import { draftFrom, placeRemarks, quoteOf, type Remark } from "./remarks";
import { rereadNotes } from "./useNotes";

/** Writing, rewriting, removing and sending comments. Whatever throws text away offers it back. */
export function useComments(
  agentId: string,
  comments: Comment[],
  files: ReadonlyMap<string, DrawnFile>,
  ranges: Range[],
) {
  const drafts = useCommentDrafts(agentId);
  const remarks = useMemo(
    () => placeRemarks(comments, drafts, (id) => files.get(id)?.lines ?? []),
    [comments, drafts, files],
  );
  /** The draft that keys belong to, even while the viewer has its box off the page. */
  const [writing, setWriting] = useState<string>();
  const [saving, setSaving] = useState<ReadonlySet<string>>(new Set());
  const [failures, setFailures] = useState<Record<string, unknown>>({});
  const saves = useRef<Promise<unknown>>(Promise.resolve());

  const open = (draft: Draft, text: string) => {
    openDraft(agentId, draft, text);
    setFailures((all) => ({ ...all, [draft.id]: undefined }));
    setWriting(draft.id);
  };
  const start = ({ change: { root, path }, lines }: DrawnFile, range: LineRange) => {
    const where = { root, path, side: range.side, line: range.first, endLine: range.last };
    const same = drafts.find((draft) =>
      Object.entries(where).every(([key, value]) => draft[key as keyof Draft] === value),
    );
    if (same && !saving.has(same.id)) setWriting(same.id);
    else open({ ...where, id: newId(), quote: quoteOf(lines, range), ranges }, "");
  };
  const edit = ({ comment, draft }: Remark) => {
    if (draft && !saving.has(draft.id)) setWriting(draft.id);
    else if (comment && !draft) open(draftFrom(comment, ranges), comment.text);
  };
  const discard = ({ comment, draft }: Remark) => {
    if (!draft) return;
    const text = draftText(draft.id);
    closeDraft(agentId, draft.id);
    if (text.trim() === "" || text === comment?.text) return;
    showToast({ level: "info", title: "Draft discarded", action: { label: "Undo", run: () => open(draft, text) } });
  };

  const store = async (draft: Draft, rewrites: boolean) => {
    const { id, root, path, side, line, endLine, ranges } = draft;
    const text = draftText(id);
    setSaving((ids) => new Set(ids).add(id));
    setFailures((all) => ({ ...all, [id]: undefined }));
    try {
      if (rewrites) await api().updateComment(agentId, id, text);
      else await api().addComment(agentId, { root, path, side, line, endLine, text, ranges });
      await rereadNotes(agentId);
      closeDraft(agentId, id);
    } catch (thrown) {
      setFailures((all) => ({ ...all, [id]: thrown }));
    }
    setSaving((ids) => new Set([...ids].filter((other) => other !== id)));
  };
  const save = ({ comment, draft }: Pick<Remark, "comment" | "draft">) => {
    if (!draft || saving.has(draft.id)) return;
    saves.current = Promise.all([saves.current, store(draft, comment !== undefined)]);
  };

  const remove = async (comment: Comment) => {
    await api().removeComment(agentId, comment.id);
    const draft = { ...draftFrom(comment, ranges), id: newId() };
    const restore = () => {
      openDraft(agentId, draft, comment.text);
      if (comment.placed) save({ draft });
    };
    showToast({ level: "info", title: "Comment deleted", action: { label: "Undo", run: restore } });
  };
  const clearSent = async () => {
    for (const { id, sentAt } of comments) if (sentAt) await api().removeComment(agentId, id);
  };

  const sending = useMutation({
    mutationFn: async () => {
      await saves.current; // a comment that was saved a moment ago belongs in the batch
      const answer = api().sendComments(agentId);
      await stored(answer);
      await rereadNotes(agentId);
      return answer;
    },
    onSuccess: ({ sent, queued }) => {
      const left = drafts.filter(({ id }) => draftText(id).trim()).length;
      showToast({
        level: left > 0 ? "warning" : "done",
        title: `${queued ? "Queued" : "Sent"} ${count(sent, "comment")}`,
        lines: [
          queued && "The agent gets them when it is free.",
          left > 0 && `${count(left, "draft is", "drafts are")} not saved, and did not go.`,
        ].filter((line) => line !== false),
      });
    },
    onError: (thrown) => showFailure("Could not send the comments", thrown),
  });

  return {
    remarks,
    writing: drafts.some(({ id }) => id === writing) ? writing : undefined,
    setWriting,
    saving,
    failures,
    start,
    edit,
    save,
    discard,
    remove: (comment: Comment) => toastOnFailure("Could not delete the comment", remove(comment)),
    clearSent: () => toastOnFailure("Could not clear the comments", clearSent()),
    send: () => {
      if (!sending.isPending) sending.mutate();
    },
    sending: sending.isPending,
  };
}

function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}
