import { closeDialog } from "@/state/dialogs";
import { addFolder } from "@/state/workspaces";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Problem } from "@/ui/Problem";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

/** It opens with a path and an error when a folder from the system's dialog was refused. */
export function AddFolderDialog(initial: { path?: string; error?: unknown }) {
  const [path, setPath] = useState(initial.path ?? "");
  const add = useMutation({ mutationFn: () => addFolder(path.trim()) });
  return (
    <Dialog
      title="Add a folder"
      description="Give the path of a git repository on this computer. Nothing runs in it until you trust it."
      onClose={closeDialog}
      onSubmit={add.mutate}
      actions={
        <>
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!path.trim() || add.isPending}>
            Add
          </Button>
        </>
      }
    >
      <input
        aria-label="Path"
        placeholder="~/code/project"
        spellCheck={false}
        className="field font-mono text-small/5"
        value={path}
        onChange={(event) => setPath(event.target.value)}
      />
      <Problem error={add.isIdle ? initial.error : add.error} />
    </Dialog>
  );
}
