import { api } from "@/state/connection";
import { ForgeProblem } from "@/state/ForgeProblem";
import { showPublications } from "@/state/pulls";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Segments } from "@/ui/Segments";
import { showToast } from "@/ui/toasts";
import { Warnings } from "@/ui/Warnings";
import type { Agent, Publication, PullRequest } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { GitMerge } from "lucide-react";
import { useState } from "react";
import { mergeWarnings, methods, type Method } from "./merging";

interface MergeDialogProps {
  agent: Agent;
  publication: Publication;
  pull: PullRequest;
  onClose: () => void;
}

/** It merges the commit that was the branch's when it opened, and no later one. */
export function MergeDialog({ agent, publication, pull, onClose }: MergeDialogProps) {
  const { root, mergeMethods = [] } = publication;
  const [head] = useState(pull.headCommit);
  const [chosen, choose] = useState<Method>();
  const method = chosen ?? mergeMethods[0];
  const leaveUnpushed = publication.uncommitted + publication.unpushed > 0; // the dialog warns of it
  const merge = useMutation({
    mutationFn: () =>
      showPublications(agent.id, api().mergePullRequest(agent.id, { root, method, head, leaveUnpushed })),
    onSuccess: () => {
      showToast({ level: "done", title: `Merged #${pull.number} into ${pull.base}` });
      onClose();
    },
  });
  const moved = pull.headCommit !== head;
  const submit = () => !moved && !merge.isPending && merge.mutate();
  return (
    <Dialog
      title={`Merge #${pull.number}?`}
      description={`“${pull.title}” goes into ${pull.base} of ${pull.repository.name}. Spinney cannot undo that.`}
      busy={merge.isPending}
      onClose={onClose}
      onSubmit={submit}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" icon={GitMerge} disabled={moved} busy={merge.isPending}>
            {merge.isPending ? "Merging…" : "Merge"}
          </Button>
        </>
      }
    >
      {mergeMethods.length > 1 && (
        <Segments
          label="Method"
          value={method}
          segments={mergeMethods.map((value) => ({ value, label: methods[value].label }))}
          onChange={choose}
        />
      )}
      <p className="text-small text-soft">
        {method && methods[method].effect} The branch must still be at <code title={head}>{head.slice(0, 7)}</code>.
      </p>
      <Warnings
        warnings={
          moved
            ? ["The branch has a new commit. Cancel, and look at it before you merge."]
            : mergeWarnings(publication, pull)
        }
      />
      <ForgeProblem agent={agent} publication={publication} error={merge.error} />
    </Dialog>
  );
}
