import { api } from "@/state/connection";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Problem } from "@/ui/Problem";
import type { FileRef } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { nameOf } from "./paths";
import { refreshFiles } from "./queries";

interface NewFileDialogProps {
  agentId: string;
  folder: FileRef;
  onClose: (created?: FileRef) => void;
}

export function NewFileDialog({ agentId, folder: { root, path: folder }, onClose }: NewFileDialogProps) {
  const [typed, setTyped] = useState(folder && `${folder}/`);
  const file = { root, path: typed.trim().replace(/^\.\//, "") };
  const creating = useMutation({
    mutationFn: () => api().saveFile(agentId, { ...file, text: "", version: "" }),
    onSuccess: () => {
      refreshFiles(agentId);
      onClose(file);
    },
  });
  return (
    <Dialog
      title="New file"
      description="Folders that do not exist yet are made too."
      onClose={() => onClose()}
      onSubmit={() => creating.mutate()}
      actions={
        <>
          <Button onClick={() => onClose()}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!nameOf(file.path)} busy={creating.isPending}>
            Create
          </Button>
        </>
      }
    >
      <Field autoFocus label="Path" placeholder="src/example.ts" value={typed} onChange={setTyped} />
      <Problem error={creating.error} />
    </Dialog>
  );
}
