import { isInTurn } from "@/state/agentFacts";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Problem } from "@/ui/Problem";
import type { Agent, FileRef } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useCallback, useState } from "react";
import { createFile, deleteEntry, renameEntry, unsavedWithin } from "./entries";
import { nameOf } from "./paths";

/** What is to be done with a file or folder. For a new file, it is the folder that will hold it. */
export interface EntryAction {
  kind: "new" | "rename" | "delete";
  entry: FileRef;
}

interface EntryDialogProps {
  agent: Agent;
  entry: FileRef;
  onClose: (created?: FileRef) => void;
}

export function EntryDialog({ kind, ...props }: EntryDialogProps & EntryAction) {
  if (kind === "delete") return <DeleteDialog {...props} />;
  const { agent, entry, onClose } = props;
  return kind === "new" ? (
    <PathDialog
      title="New file"
      description="Folders that do not exist yet are made too."
      verb="Create"
      first={entry.path && `${entry.path}/`}
      onSubmit={(path) => createFile(agent.id, { ...entry, path }).then(onClose)}
      onClose={onClose}
    />
  ) : (
    <PathDialog
      title={`Rename ${nameOf(entry.path)}`}
      description={`Change its folder to move it. ${undoNote(agent)}`}
      verb="Rename"
      blocked={isInTurn(agent)}
      first={entry.path}
      onSubmit={(path) => renameEntry(agent.id, entry, path).then(() => onClose())}
      onClose={onClose}
    />
  );
}

function undoNote(agent: Agent): string {
  return isInTurn(agent) ? "The agent is in a turn: stop it, or let it end." : "You can undo this.";
}

interface PathDialogProps {
  title: string;
  description: string;
  verb: string;
  first: string;
  blocked?: boolean;
  onSubmit: (path: string) => Promise<void>;
  onClose: () => void;
}

function PathDialog({ title, description, verb, first, blocked, onSubmit, onClose }: PathDialogProps) {
  const [typed, setTyped] = useState(first);
  const path = typed.trim().replace(/^\.\//, "");
  const { mutate, isPending, error } = useMutation({ mutationFn: onSubmit });
  const selectName = useCallback(
    (field: HTMLInputElement | null) => {
      const start = first.length - nameOf(first).length;
      const ending = first.lastIndexOf(".");
      field?.setSelectionRange(start, ending > start ? ending : first.length);
    },
    [first],
  );
  return (
    <Dialog
      title={title}
      description={description}
      busy={isPending}
      onClose={() => !isPending && onClose()}
      onSubmit={() => !isPending && mutate(path)}
      actions={
        <>
          <Button disabled={isPending} onClick={() => onClose()}>
            Cancel
          </Button>
          <Button
            type="submit"
            look="primary"
            disabled={blocked === true || !nameOf(path) || path === first}
            busy={isPending}
          >
            {verb}
          </Button>
        </>
      }
    >
      <Field autoFocus ref={selectName} label="Path" placeholder="src/example.ts" value={typed} onChange={setTyped} />
      <Problem error={error} />
    </Dialog>
  );
}

function DeleteDialog({ agent, entry, onClose }: EntryDialogProps) {
  const { mutate, isPending, error } = useMutation({
    mutationFn: () => deleteEntry(agent.id, entry).then(() => onClose()),
  });
  const unsaved = unsavedWithin(agent.id, entry).length > 0 ? " Your unsaved text stays in the editor." : "";
  return (
    <Dialog
      title={`Delete ${entry.path}?`}
      description={undoNote(agent) + unsaved}
      busy={isPending}
      onClose={() => !isPending && onClose()}
      onSubmit={() => !isPending && mutate()}
      actions={
        <>
          <Button disabled={isPending} onClick={() => onClose()}>
            Cancel
          </Button>
          <Button autoFocus type="submit" look="danger" disabled={isInTurn(agent)} busy={isPending}>
            Delete
          </Button>
        </>
      }
    >
      <Problem error={error} />
    </Dialog>
  );
}
