import { api } from "@/state/connection";
import { Button } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { Dialog } from "@/ui/Dialog";
import { Loading } from "@/ui/Empty";
import { count } from "@/ui/format";
import { hasModifier } from "@/ui/keys";
import { Output } from "@/ui/Output";
import { Problem } from "@/ui/Problem";
import { showToast } from "@/ui/toasts";
import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { describeChoice, partOf, ticked } from "./choice";
import { CommitMessageField } from "./CommitMessageField";
import { commitToast, describeCommit, hooksSaid } from "./commits";
import { FileTree } from "./FileTree";
import { usePane } from "./pane";
import { useCommitMessage } from "./useCommitMessage";
import { useCommitPlan } from "./useCommitPlan";

export function CommitDialog() {
  const { agent, setChoice, setDialog } = usePane();
  const onClose = () => setDialog(undefined);
  const plan = useCommitPlan();
  const { listed, files, usual, choice, chosen, choose, error, refetch } = plan;
  const message = useCommitMessage(agent, plan, listed);

  const running = useRef<AbortController>(null);
  const commit = useMutation({
    mutationFn: async (text: string) => {
      const { signal } = (running.current = new AbortController());
      return api().commit(agent.id, text, signal, await plan.requestOnceListed());
    },
    onSuccess: (result) => {
      message.forget();
      setChoice(new Map());
      if (hooksSaid(result)) return;
      showToast(commitToast(result));
      onClose();
    },
    onError: () => void refetch(), // a hook or the agent may have changed files
  });
  const ready = message.text.trim() !== "" && !commit.isPending && (!listed || chosen.length > 0);
  const submit = () => {
    if (!ready) return;
    message.write(message.text); // kept, should the commit fail
    message.stopDrafting();
    commit.mutate(message.text);
  };
  const cancel = () => {
    running.current?.abort();
    onClose();
  };

  // What hooks said stays, since a toast would go too soon. It is the same dialog, as closing one moves the focus.
  if (commit.data && hooksSaid(commit.data)) {
    const { title, lines = [] } = commitToast(commit.data);
    return (
      <Dialog
        title={title}
        description={<span className="whitespace-pre-line">{lines.join("\n")}</span>}
        onClose={onClose}
        actions={
          <Button key="done" autoFocus onClick={onClose}>
            Done
          </Button>
        }
      >
        <Output label="What the hooks printed" text={hooksSaid(commit.data)} />
      </Dialog>
    );
  }
  return (
    <Dialog
      title="Commit"
      description={describeCommit(agent)}
      busy={commit.isPending}
      onClose={cancel}
      onSubmit={submit}
      actions={
        <>
          <Button onClick={cancel}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!ready && !commit.isPending} busy={commit.isPending}>
            {commit.isPending ? "Committing…" : "Commit"}
          </Button>
        </>
      }
    >
      <div className="space-y-3" onKeyDown={(event) => event.key === "Enter" && hasModifier(event) && submit()}>
        <CommitMessageField message={message} readOnly={commit.isPending} canDraft={chosen.length > 0} />
        <Problem error={commit.error ?? error} />
        {!listed && !error && <Loading label="Loading the uncommitted files" />}
        {listed && files.length === 0 && <p className="text-soft">Nothing is uncommitted.</p>}
        {files.length > 0 && (
          <div className="rounded-lg border">
            <div className="flex h-8 items-center gap-1 border-b pl-[11px] text-small text-soft">
              <Checkbox label="Choose all files" checked={ticked(choice, files)} onChange={() => choose(files)} />
              {chosen.length > 0 ? describeChoice(chosen) : "Nothing"} chosen, of{" "}
              {count(files.length, "uncommitted file")}
            </div>
            <FileTree
              label="Files to commit"
              checkouts={agent.checkouts}
              files={files}
              choice={choice}
              onChoose={choose}
              onOpen={(file) => choose([file])}
              marks={(file) => {
                const part = partOf(choice, file);
                if (!part && choice.has(file.id))
                  return <span className="flex-none text-small text-needs-you">changed since you chose hunks</span>;
                if (!usual.includes(file))
                  return <span className="flex-none text-small text-soft">your earlier edit</span>;
                return (
                  typeof part === "object" && (
                    <span className="flex-none text-small text-soft">{count(part.hunks.length, "hunk")}</span>
                  )
                );
              }}
              className="max-h-[min(216px,24vh)]"
            />
          </div>
        )}
      </div>
    </Dialog>
  );
}
