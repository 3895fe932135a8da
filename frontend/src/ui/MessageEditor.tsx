import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, type KeyboardEvent } from "react";
import { Button } from "./Button";
import { GrowingField } from "./GrowingField";
import { Problem } from "./Problem";
import { isPlain, sendsMessage } from "./typing";

interface MessageEditorProps {
  label: string;
  text: string;
  onChange: (text: string) => void;
  submitLabel: string;
  /** What it throws is shown, and the text stays. */
  onSubmit: (text: string) => Promise<unknown>;
  onCancel: () => void;
  note: string;
}

/** Edits a message where it stands. Enter submits and Escape cancels. */
export function MessageEditor({ label, text, onChange, submitLabel, onSubmit, onCancel, note }: MessageEditorProps) {
  const submit = useMutation({ mutationFn: onSubmit });
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    const element = field.current;
    element?.focus();
    element?.setSelectionRange(element.value.length, element.value.length);
    element?.scrollTo({ top: element.scrollHeight });
  }, []);
  const empty = text.trim() === "";
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape" && isPlain(event.nativeEvent)) onCancel();
    if (!sendsMessage(event.nativeEvent)) return;
    event.preventDefault();
    if (!empty && !submit.isPending) submit.mutate(text);
  };
  return (
    <div className="min-w-0 flex-1 space-y-1.5">
      <GrowingField
        ref={field}
        aria-label={label}
        rows={1}
        readOnly={submit.isPending}
        value={text}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={onKeyDown}
        className="field max-h-36 text-ink"
      />
      <Problem error={submit.error} />
      <div className="flex items-center gap-1.5">
        <p className="min-w-0 flex-1 text-small text-faint">{note}</p>
        <Button small look="quiet" onClick={onCancel}>
          Cancel
        </Button>
        <Button small look="primary" disabled={empty} busy={submit.isPending} onClick={() => submit.mutate(text)}>
          {submitLabel}
        </Button>
      </div>
    </div>
  );
}
