import { clearSent, setDraft, useDraft } from "@/state/drafts";
import { IconButton } from "@/ui/Button";
import { Problem } from "@/ui/Problem";
import { useMutation } from "@tanstack/react-query";
import { ArrowUp } from "lucide-react";
import { useLayoutEffect, useRef, type ReactNode } from "react";
import { sendsMessage } from "./keys";

interface PromptBoxProps {
  draftKey: string;
  label: string;
  placeholder: string;
  sendLabel: string;
  rows: number;
  /** Resolves to false if the text was not sent and should stay. */
  onSend: (text: string) => Promise<boolean>;
  blocked?: boolean;
  pickers: ReactNode;
  buttons?: ReactNode;
}

/** The text stays in the box until the daemon has accepted it. */
export function PromptBox({
  draftKey,
  label,
  placeholder,
  sendLabel,
  rows,
  onSend,
  blocked,
  pickers,
  buttons,
}: PromptBoxProps) {
  const draft = useDraft(draftKey);
  const send = useMutation({ mutationFn: onSend, onSuccess: (sent, text) => sent && clearSent(draftKey, text) });
  const ready = draft.trim() !== "" && !send.isPending && !blocked;
  const field = useGrowingField(draft);

  return (
    <div className="space-y-2">
      <Problem error={send.error} />
      <div className="card has-[textarea:focus]:border-line-strong has-[textarea:focus]:ring-2 has-[textarea:focus]:ring-accent/15">
        <textarea
          ref={field}
          autoFocus
          aria-label={label}
          placeholder={placeholder}
          rows={rows}
          value={draft}
          onChange={(event) => {
            setDraft(draftKey, event.target.value);
            if (send.isError) send.reset();
          }}
          onKeyDown={(event) => {
            if (!sendsMessage(event.nativeEvent)) return;
            event.preventDefault();
            if (ready) send.mutate(draft);
          }}
          className="block max-h-[40vh] w-full resize-none px-3.5 pt-2.5 text-prose outline-none"
        />
        <div className="flex items-center gap-1.5 p-2 pl-1.5">
          <div className="flex min-w-0 flex-1">{pickers}</div>
          {buttons}
          <IconButton
            look={ready ? "primary" : "plain"}
            icon={ArrowUp}
            label={sendLabel}
            disabled={!ready}
            onClick={() => send.mutate(draft)}
          />
        </div>
      </div>
    </div>
  );
}

// WebKitGTK has no field-sizing.
function useGrowingField(text: string) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const element = field.current;
    if (!element) return;
    element.style.height = "auto";
    if (text) element.style.height = `${element.scrollHeight}px`;
  }, [text]);
  return field;
}
