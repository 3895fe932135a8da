import { updateAgent } from "@/state/agents";
import { closeDialog } from "@/state/dialogs";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Problem } from "@/ui/Problem";
import type { Agent } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

export function RenameDialog({ agent }: { agent: Agent }) {
  const [title, setTitle] = useState(agent.title);
  const rename = useMutation({
    mutationFn: () => updateAgent(agent.id, { title: title.trim() }),
    onSuccess: closeDialog,
  });
  return (
    <Dialog
      title="Rename agent"
      description="Its branch and folder keep their names."
      onClose={closeDialog}
      onSubmit={rename.mutate}
      actions={
        <>
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!title.trim() || rename.isPending}>
            Rename
          </Button>
        </>
      }
    >
      <input
        dir="auto"
        aria-label="Title"
        className="field"
        value={title}
        onChange={(event) => setTitle(event.target.value)}
      />
      <Problem error={rename.error} />
    </Dialog>
  );
}
