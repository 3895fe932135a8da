import { Button } from "@/ui/Button";
import { GrowingField } from "@/ui/GrowingField";
import { hasModifier, modifierName } from "@/ui/keys";
import { isPlain } from "@/ui/typing";
import type { Agent, Publication } from "@sdk";
import { useIsMutating, useMutation } from "@tanstack/react-query";
import { useEffect, useRef, type KeyboardEvent } from "react";
import { api } from "./connection";
import { clearSent, setDraft, useDraft } from "./drafts";
import { ForgeProblem } from "./ForgeProblem";
import { showPublications } from "./pulls";
import { replyBeingWritten, setReplyBeingWritten } from "./replies";

interface ReplyBoxProps {
  agent: Agent;
  publication: Publication;
  /** Without one, it is a comment on the whole. */
  thread?: string;
  inDiff?: boolean;
}

/** Writes on a pull request, as the user. The text is kept until the forge has it. */
export function ReplyBox({ agent, publication, thread, inDiff }: ReplyBoxProps) {
  const { root, pullRequest } = publication;
  const key = `${agent.id}.reply.${JSON.stringify([root, pullRequest?.number, thread])}`;
  const text = useDraft(key);
  const field = useRef<HTMLTextAreaElement>(null);
  const reply = useMutation({
    mutationKey: [key],
    mutationFn: async (body: string) => {
      await showPublications(agent.id, api().replyOnPullRequest(agent.id, { root, thread, body }));
      clearSent(key, body);
    },
  });
  // The same box is in the tab and in the diff, and either may be sending.
  const sending = useIsMutating({ mutationKey: [key] }) > 0;
  useEffect(() => {
    const element = field.current;
    if (!inDiff || replyBeingWritten() !== key || !element || !document.activeElement?.contains(element)) return;
    element.focus({ preventScroll: true });
    element.setSelectionRange(element.value.length, element.value.length);
  }, [inDiff, key]);

  const send = () => {
    field.current?.focus(); // the button goes once the text has
    if (text.trim() && !sending) reply.mutate(text);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && hasModifier(event) && isPlain(event.nativeEvent)) {
      event.preventDefault();
      send();
    } else if (inDiff && event.key === "Escape" && isPlain(event.nativeEvent)) {
      setReplyBeingWritten(undefined);
      field.current?.parentElement?.closest<HTMLElement>("[tabindex='0']")?.focus({ preventScroll: true });
    }
  };
  return (
    <div className="space-y-2">
      <GrowingField
        ref={field}
        aria-label={thread ? "Reply" : "Comment on the pull request"}
        placeholder={thread ? "Reply…" : "Write a comment…"}
        rows={1}
        value={text}
        onChange={(event) => setDraft(key, event.target.value)}
        onFocus={() => inDiff && setReplyBeingWritten(key)}
        onBlur={({ target, relatedTarget: next }) => next && !next.contains(target) && setReplyBeingWritten(undefined)}
        onKeyDown={onKeyDown}
        className="field max-h-60 border-line! focus:border-line-strong!"
      />
      <ForgeProblem agent={agent} publication={publication} error={reply.error} />
      {text.trim() && (
        <div className="flex items-center gap-2">
          <p className="min-w-0 flex-1 truncate text-small text-faint">{modifierName}+Enter posts it in your name</p>
          <Button small look="primary" busy={sending} onClick={send}>
            {thread ? "Post reply" : "Post comment"}
          </Button>
        </div>
      )}
    </div>
  );
}
