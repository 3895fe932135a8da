import { useAgent } from "@/state/agents";
import { api } from "@/state/connection";
import { closeMerge, useMergeDialog } from "@/state/gather";
import { announce } from "@/state/operations";
import { useOnFocus } from "@/state/useOnFocus";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Loading } from "@/ui/Empty";
import { FilesByRoot } from "@/ui/FilesByRoot";
import { count, listed } from "@/ui/format";
import { ConflictHunks } from "@/ui/Hunk";
import { Badge, LineCounts } from "@/ui/labels";
import { Problem } from "@/ui/Problem";
import { among, fileId, rootName } from "@/ui/roots";
import { Warnings } from "@/ui/Warnings";
import type { Agent, MergePreview } from "@sdk";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { catchUp } from "./catchUp";

const listedFiles = 200;
const shownConflicts = 20;
const labels = { yours: "Parent’s", agent: "Subagent’s" };

export function MergeOverlay() {
  const agent = useAgent(useMergeDialog(({ agentId }) => agentId));
  return agent ? <MergeDialog key={agent.id} agent={agent} /> : null;
}

async function merge({ id }: Agent): Promise<void> {
  const { operation, files } = await api().merge(id);
  announce(operation, `Its parent has the changes to ${count(files.length, "file")}, uncommitted.`);
}

function MergeDialog({ agent }: { agent: Agent }) {
  const parent = useAgent(agent.parent ?? undefined);
  const versions = [agent, parent].map((each) => [each?.status, each?.checkouts.map(({ changes }) => changes.tree)]);
  const { data, error, isPending, refetch } = useQuery({
    queryKey: ["merge-preview", agent.id, versions],
    queryFn: () => api().previewMerge(agent.id),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  useOnFocus(() => void refetch());
  const preview = error ? undefined : data;
  const { files = [], conflicts = [], unresolved = [], warnings = [] } = preview ?? {};
  const blocked = conflicts.length + unresolved.length > 0;
  const go = useMutation({
    mutationFn: () => (blocked ? catchUp(agent) : merge(agent)),
    onSuccess: closeMerge,
    onError: () => void refetch(),
  });
  const possible = isPending || blocked || files.length > 0;
  const conflicting = among([...conflicts, ...unresolved]);
  const left = listed(unresolved.map(({ path }) => path));
  return (
    <Dialog
      wide={conflicts.length > 0}
      title={parent ? `Merge into “${parent.title}”` : "Merge into parent"}
      description={preview && describe(preview)}
      busy={go.isPending}
      onClose={closeMerge}
      onSubmit={() => go.mutate()}
      actions={
        <>
          <Button onClick={closeMerge}>{possible ? "Cancel" : "Done"}</Button>
          {possible && (
            <Button autoFocus type="submit" look="primary" busy={isPending || go.isPending}>
              {blocked ? "Ask the subagent to resolve" : "Merge"}
            </Button>
          )}
        </>
      }
    >
      <Problem error={error ?? go.error} />
      {isPending && <Loading label="Comparing the files" />}
      <Warnings warnings={left ? [`It has not finished resolving ${left}.`, ...warnings] : warnings} />
      {files.length > 0 && (
        <FilesByRoot
          label="Files to merge"
          files={files.slice(0, listedFiles)}
          total={files.length}
          note={(file) => (
            <span className="ml-auto flex flex-none">
              {conflicting(file) ? <Badge urgent>conflicts</Badge> : !file.binary && <LineCounts {...file} />}
            </span>
          )}
        />
      )}
      {conflicts.slice(0, shownConflicts).map((conflict) => (
        <ConflictHunks
          key={fileId(conflict)}
          conflict={conflict}
          labels={labels}
          rootName={agent.checkouts.length > 1 ? rootName(conflict.root, agent.checkouts) : undefined}
        />
      ))}
      {conflicts.length > shownConflicts && (
        <p className="text-small text-faint">and {count(conflicts.length - shownConflicts, "more conflict")}</p>
      )}
    </Dialog>
  );
}

function describe({ files, conflicts, unresolved = [] }: MergePreview): string {
  if (conflicts.length > 0) {
    return `${count(conflicts.length, "file conflicts", "files conflict")}. The parent’s newer files go into the subagent’s worktree, and it gets a turn to settle them.`;
  }
  if (unresolved.length > 0) return "It cannot be merged while conflicts remain in its worktree.";
  if (files.length === 0) return "The parent already has all of this subagent’s changes.";
  return `${count(files.length, "file goes", "files go")} into the parent’s checkout as uncommitted edits. A merge can be undone.`;
}
