import { api } from "@/state/connection";
import { queryClient } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { Dialog } from "@/ui/Dialog";
import { Loading } from "@/ui/Empty";
import { count } from "@/ui/format";
import { hasModifier } from "@/ui/keys";
import { Output } from "@/ui/Output";
import { Problem } from "@/ui/Problem";
import { fileId } from "@/ui/roots";
import { showToast } from "@/ui/toasts";
import { asApiError, type CommitChoice } from "@sdk";
import { queryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { describeChoice, fileChoices, partOf, ticked, withFiles, type Choice } from "./choice";
import { commitToast, describeCommit, hooksSaid } from "./commits";
import { FileTree } from "./FileTree";
import { usePane } from "./pane";
import { useCommitMessage, type CommitMessage } from "./useCommitMessage";

function uncommittedFiles(agentId: string, ignoreWhitespace: boolean) {
  return queryOptions({
    queryKey: ["uncommitted", agentId, ignoreWhitespace],
    queryFn: async () => {
      const { files, ranges } = await api().changes(agentId, "uncommitted", undefined, ignoreWhitespace || undefined);
      return { ranges, files: files.map((change) => ({ id: fileId(change), change })) };
    },
    gcTime: 0,
  });
}

export function CommitDialog() {
  const { agent, view, allFiles, choice: chosenInPane, setChoice, setDialog } = usePane();
  const onClose = () => setDialog(undefined);
  const query = uncommittedFiles(agent.id, view.ignoreWhitespace);
  const { data, error, refetch } = useQuery(query);
  /** Undefined stands for everything. */
  const [narrowed, setNarrowed] = useState(() =>
    fileChoices(chosenInPane, allFiles).length > 0 ? chosenInPane : undefined,
  );
  const files = data?.files ?? [];
  const choice: Choice = narrowed ?? withFiles(new Map(), files, true);
  const chosen = fileChoices(choice, files);
  const choose = (some: typeof files) => setNarrowed(withFiles(choice, some, ticked(choice, some) !== true));

  // It waits for the list, since a quick typist is done before that is.
  const request = async (): Promise<CommitChoice> => {
    const { files, ranges } = await queryClient.query({ ...query, staleTime: "static" });
    if (!narrowed || ticked(narrowed, files) === true) return {};
    const some = fileChoices(narrowed, files);
    if (some.length === 0) throw new Error("Choose at least one file.");
    return { files: some, ranges };
  };
  const message = useCommitMessage(agent, request);
  const draftOnce = useEffectEvent(() => {
    if (!message.touched && chosen.length > 0) message.draft();
  });
  const listed = data !== undefined;
  useEffect(() => {
    if (listed) draftOnce();
  }, [listed]);

  const running = useRef<AbortController>(null);
  const commit = useMutation({
    mutationFn: async (text: string) => {
      const { signal } = (running.current = new AbortController());
      return api().commit(agent.id, text, signal, await request());
    },
    onSuccess: (result) => {
      message.forget();
      setChoice(new Map());
      if (hooksSaid(result)) return;
      showToast(commitToast(result));
      onClose();
    },
    onError: () => void refetch(), // a hook may have rewritten files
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
        <MessageField message={message} readOnly={commit.isPending} canDraft={chosen.length > 0} />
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

function MessageField({
  message,
  readOnly,
  canDraft,
}: {
  message: CommitMessage;
  readOnly: boolean;
  canDraft: boolean;
}) {
  const { text, touched, suggestion, drafting, draftError } = message;
  const field = useRef<HTMLTextAreaElement>(null);
  // A draft may land just as the user starts to type, and their text must not run on from it.
  useLayoutEffect(() => {
    if (!touched) field.current?.setSelectionRange(0, text.length);
  }, [text, touched]);
  return (
    <div className="space-y-1.5">
      <textarea
        ref={field}
        aria-label="Commit message"
        placeholder={drafting ? "The agent is drafting a message. You can write your own." : "Describe the change"}
        dir="auto"
        rows={5}
        className="block field resize-none"
        value={text}
        readOnly={readOnly}
        onChange={(event) => message.write(event.target.value)}
      />
      <div className="flex items-start gap-2">
        <p role="status" className="min-w-0 flex-1 py-[3px] text-small text-faint">
          {draftError
            ? `The agent wrote no message. ${asApiError(draftError).message}`
            : !touched && text && "Drafted by the agent"}
        </p>
        <Button
          small
          look="quiet"
          icon={Sparkles}
          disabled={!canDraft || readOnly}
          busy={drafting}
          onClick={() => message.draft()}
        >
          {drafting ? "Drafting…" : "Draft a message"}
        </Button>
      </div>
      {suggestion && (
        <div role="group" aria-label="The agent’s draft" className="space-y-1.5 rounded-lg border bg-inset px-3 py-2">
          <p dir="auto" className="line-clamp-6 text-small whitespace-pre-wrap text-soft">
            {suggestion}
          </p>
          <div className="flex justify-end gap-1.5">
            <Button small look="quiet" onClick={message.dismissSuggestion}>
              Keep mine
            </Button>
            <Button small disabled={readOnly} onClick={() => message.write(suggestion)}>
              Use this instead
            </Button>
          </div>
        </div>
      )}
    </div>
  );
}
