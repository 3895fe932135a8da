import { Button } from "@/ui/Button";
import { Sparkles } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import type { CommitMessage } from "./useCommitMessage";

interface CommitMessageFieldProps {
  message: CommitMessage;
  readOnly: boolean;
  canDraft: boolean;
}

export function CommitMessageField({ message, readOnly, canDraft }: CommitMessageFieldProps) {
  const { text, touched, suggestion, drafting, status } = message;
  const field = useRef<HTMLTextAreaElement>(null);
  const andRefocus = (act: () => void) => () => {
    field.current?.focus();
    act();
  };
  // A draft may land just as the user starts to type, and their text must not run on from it.
  useLayoutEffect(() => {
    if (!touched) field.current?.setSelectionRange(0, text.length);
  }, [text, touched]);
  return (
    <div className="space-y-1.5">
      <textarea
        ref={field}
        aria-label="Commit message"
        placeholder={drafting ? "The agent is drafting a message. You can write your own." : "Describe the change"}
        dir="auto"
        rows={5}
        className="block field resize-none"
        value={text}
        readOnly={readOnly}
        onChange={(event) => message.write(event.target.value)}
      />
      <div className="flex items-start gap-2">
        <p role="status" className="min-w-0 flex-1 py-[3px] text-small text-faint">
          {status}
        </p>
        <Button
          small
          look="quiet"
          icon={Sparkles}
          disabled={!canDraft || readOnly}
          busy={drafting}
          onClick={message.draft}
        >
          {drafting ? "Drafting…" : "Draft a message"}
        </Button>
      </div>
      {suggestion && (
        <div role="group" aria-label="The agent’s draft" className="space-y-1.5 rounded-lg border bg-inset px-3 py-2">
          <p dir="auto" className="line-clamp-6 text-small whitespace-pre-wrap text-soft">
            {suggestion}
          </p>
          <div className="flex justify-end gap-1.5">
            <Button small look="quiet" onClick={andRefocus(message.dismissSuggestion)}>
              Keep mine
            </Button>
            <Button small disabled={readOnly} onClick={andRefocus(() => message.write(suggestion))}>
              Use this instead
            </Button>
          </div>
        </div>
      )}
    </div>
  );
}
