import { useMutation } from "@tanstack/react-query";
import { useId, useRef, useState, type ReactNode } from "react";
import { Button } from "./Button";
import { SettingRow } from "./Page";
import { Problem } from "./Problem";

interface EditorProps {
  /** Names the field, with its unit if it has one. */
  label: string;
  /** What the field starts with. */
  text: string;
  multiline?: boolean;
  /** What it throws is shown, and the text stays. */
  save: (text: string) => Promise<void>;
}

interface EditableRowProps extends EditorProps {
  name: string;
  detail: ReactNode;
  /** The setting in words. */
  summary: string;
}

/** A setting that is typed. Nothing is saved before Save, since half a number can be a harmful one. */
export function EditableRow({ name, detail, summary, ...editor }: EditableRowProps) {
  const [editing, setEditing] = useState(false);
  const change = useRef<HTMLButtonElement>(null);
  const close = () => {
    setEditing(false);
    change.current?.focus();
  };
  const control = (
    <>
      <span title={summary} className="mr-1.5 max-w-56 truncate text-soft">
        {summary}
      </span>
      <Button small ref={change} aria-expanded={editing} onClick={() => setEditing(!editing)}>
        Change
      </Button>
    </>
  );
  return (
    <SettingRow name={name} detail={detail} control={control}>
      {editing && <Editor {...editor} onClose={close} />}
    </SettingRow>
  );
}

function Editor({ label, text, multiline, save, onClose }: EditorProps & { onClose: () => void }) {
  const id = useId();
  const [typed, setTyped] = useState(text);
  const saving = useMutation({ mutationFn: async () => save(typed), onSuccess: onClose });
  const Input = multiline ? "textarea" : "input";
  return (
    <form
      className="space-y-1"
      onSubmit={(event) => {
        event.preventDefault();
        saving.mutate();
      }}
      onKeyDown={(event) => event.key === "Escape" && onClose()}
    >
      <label htmlFor={id} className="block text-small text-soft">
        {label}
      </label>
      <div className="flex items-end gap-2 pb-1">
        <Input
          id={id}
          autoFocus
          autoComplete="off"
          spellCheck={false}
          value={typed}
          className={`field font-mono text-small ${multiline ? "h-20 resize-none" : "h-[30px]"}`}
          onFocus={({ target }) => multiline ?? target.select()}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" look="primary" busy={saving.isPending}>
          Save
        </Button>
      </div>
      <Problem error={saving.error} />
    </form>
  );
}
