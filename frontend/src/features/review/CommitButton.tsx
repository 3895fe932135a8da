import { api } from "@/state/connection";
import { setDraft, useDraft } from "@/state/drafts";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { hasModifier } from "@/ui/keys";
import { Problem } from "@/ui/Problem";
import { showToast } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { commitToast, describeCommit } from "./commits";

export function CommitButton({ agent, disabled }: { agent: Agent; disabled: boolean }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button disabled={disabled} onClick={() => setOpen(true)}>
        Commit
      </Button>
      {open && <CommitDialog agent={agent} onClose={() => setOpen(false)} />}
    </>
  );
}

function CommitDialog({ agent, onClose }: { agent: Agent; onClose: () => void }) {
  const draftKey = `${agent.id}.commit`;
  const draft = useDraft(draftKey);
  const [message, setMessage] = useState(draft || agent.title);
  const running = useRef<AbortController>(null);
  const commit = useMutation({
    mutationFn: () => {
      running.current = new AbortController();
      return api().commit(agent.id, message, running.current.signal);
    },
    onSuccess: (result) => {
      setDraft(draftKey, "");
      showToast(commitToast(result));
      onClose();
    },
  });
  const ready = message.trim() !== "" && !commit.isPending;
  const cancel = () => {
    running.current?.abort();
    onClose();
  };

  return (
    <Dialog
      title="Commit"
      description={describeCommit(agent)}
      busy={commit.isPending}
      onClose={cancel}
      onSubmit={commit.mutate}
      actions={
        <>
          <Button onClick={cancel}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!ready}>
            {commit.isPending ? "Committing…" : "Commit"}
          </Button>
        </>
      }
    >
      <textarea
        aria-label="Commit message"
        rows={4}
        className="block field resize-none"
        value={message}
        readOnly={commit.isPending}
        onChange={({ target: { value } }) => {
          setMessage(value);
          setDraft(draftKey, value);
        }}
        onKeyDown={(event) => event.key === "Enter" && hasModifier(event) && ready && commit.mutate()}
      />
      <Problem error={commit.error} />
    </Dialog>
  );
}
