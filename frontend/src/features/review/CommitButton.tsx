import { isInTurn } from "@/state/agentFacts";
import { api } from "@/state/connection";
import { setDraft, useDraft } from "@/state/drafts";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { count } from "@/ui/format";
import { hasModifier } from "@/ui/keys";
import { Problem } from "@/ui/Problem";
import { showToast } from "@/ui/toasts";
import type { Agent, CommitResult } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";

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

function announce({ commits }: CommitResult): void {
  if (commits.length === 0) showToast({ level: "info", title: "Nothing to commit" });
  for (const { files, commit, branch, warning, output } of commits) {
    showToast({
      level: warning ? "warning" : "done",
      title: `Committed ${count(files, "file")}`,
      lines: [`${commit.slice(0, 7)} on ${branch || "a detached HEAD"}`, warning ?? "", output.trim()].filter(Boolean),
    });
  }
}

function describeCommit(agent: Agent): string {
  const [checkout] = agent.checkouts;
  const where = checkout?.kind === "main" ? "your main checkout, your own edits included," : "the agent's worktree";
  const early = isInTurn(agent) ? " The agent has not finished its turn." : "";
  return `Commits everything uncommitted in ${where} to ${checkout?.branch || "its detached HEAD"}. Your git hooks run.${early}`;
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
      announce(result);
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
