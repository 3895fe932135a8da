import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { undoOperation } from "@/state/undo";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { count } from "@/ui/format";
import { Output } from "@/ui/Output";
import { Problem } from "@/ui/Problem";
import { showFailure, showToast, toastOnFailure } from "@/ui/toasts";
import { asApiError, type Agent, type ApplyResult } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { ArrowDownToLine } from "lucide-react";
import { useRef, useState } from "react";

function announce({ operation, warnings = [] }: ApplyResult): void {
  const lines = [...new Set([...warnings, ...(operation?.warnings ?? [])])];
  const warns = lines.length > 0;
  if (!operation) {
    const explanation = warns ? lines : ["This agent's changes have already been applied."];
    showToast({ level: warns ? "warning" : "info", title: "Nothing new to apply", lines: explanation });
    return;
  }
  showToast({
    level: warns ? "warning" : "done",
    title: `Applied ${count(operation.fileCount, "file")}`,
    lines: ["The changes are in your main checkout, uncommitted.", ...lines],
    action: { label: "Undo", run: () => toastOnFailure("Could not undo", undoOperation(operation.id)) },
  });
}

export function ApplyButton({ agent, disabled }: { agent: Agent; disabled: boolean }) {
  const [conflicts, setConflicts] = useState<string[]>();
  const button = useRef<HTMLButtonElement>(null);
  const apply = useMutation({
    mutationFn: () => api().apply(agent.id),
    onSuccess: announce,
    onError: (thrown) => {
      const { code, paths } = asApiError(thrown);
      // An apply can wait for a turn, and by then another agent may be open.
      if (code === "conflict" && button.current) setConflicts(paths);
      else showFailure(`Could not apply “${agent.title}”`, thrown);
    },
  });
  return (
    <>
      <Button
        ref={button}
        look="primary"
        icon={ArrowDownToLine}
        title="Merge these changes into your main checkout as uncommitted edits"
        disabled={disabled || apply.isPending}
        onClick={() => apply.mutate()}
      >
        {apply.isPending ? "Applying…" : "Apply"}
      </Button>
      {conflicts && <ConflictDialog agentId={agent.id} paths={conflicts} onClose={() => setConflicts(undefined)} />}
    </>
  );
}

function ConflictDialog({ agentId, paths, onClose }: { agentId: string; paths: string[]; onClose: () => void }) {
  const resolve = useMutation({ mutationFn: () => stored(api().resolve(agentId)), onSuccess: onClose });
  return (
    <Dialog
      title={`${count(paths.length, "file")} ${paths.length === 1 ? "conflicts" : "conflict"} with your main checkout`}
      description="Nothing was applied, and your files are as they were."
      onClose={onClose}
      onSubmit={resolve.mutate}
      actions={
        <>
          <Button onClick={onClose}>Not now</Button>
          <Button autoFocus type="submit" look="primary" disabled={resolve.isPending}>
            Ask the agent to resolve
          </Button>
        </>
      }
    >
      <Output label="Conflicting files" text={paths.join("\n")} />
      <p className="text-soft">
        The agent can merge your version into its own worktree and settle the conflicts there. Review the result, then
        apply again.
      </p>
      <Problem error={resolve.error} />
    </Dialog>
  );
}
