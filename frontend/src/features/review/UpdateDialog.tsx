import { updateFromBase, usePendingAction } from "@/state/operations";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Loading } from "@/ui/Empty";
import { count } from "@/ui/format";
import { Problem } from "@/ui/Problem";
import { fileId, rootName } from "@/ui/roots";
import { Warnings } from "@/ui/Warnings";
import type { Agent, RootUpdate, UpdatePreview } from "@sdk";
import { baseName, useUpdatePreview } from "./updating";

export function UpdateDialog({ agent, onClose }: { agent: Agent; onClose: () => void }) {
  const { data, error, isPending, isFetching, refetch } = useUpdatePreview(agent, true);
  const pending = usePendingAction(agent.id);
  const preview = error ? undefined : data;
  const clashes = Boolean(preview?.conflicts.length);
  const update = async () => {
    if (await updateFromBase(agent, clashes)) onClose();
    else await refetch();
  };
  const possible = isPending || Boolean(preview?.behind);
  const inRoot = (root: string) => (agent.checkouts.length > 1 ? `${rootName(root, agent.checkouts)}: ` : "");
  return (
    <Dialog
      title={`Update from ${preview ? baseName(preview) : "the base branch"}`}
      description={preview && describe(preview)}
      busy={pending !== undefined}
      onClose={onClose}
      onSubmit={() => void update()}
      actions={
        <>
          <Button onClick={onClose}>{possible ? "Cancel" : "Done"}</Button>
          {possible && (
            <Button autoFocus type="submit" look="primary" busy={isFetching || pending !== undefined}>
              {pending === "update" ? "Updating…" : clashes ? "Update and ask the agent to resolve" : "Update"}
            </Button>
          )}
        </>
      }
    >
      <Problem error={error} />
      {isPending && <Loading label="Comparing the branches" />}
      {preview?.roots.map((root) => (
        <Commits key={root.root} root={root} prefix={inRoot(root.root)} />
      ))}
      {preview && clashes && (
        <section aria-label="Conflicts" className="space-y-1 rounded-lg bg-needs-you-wash px-3 py-2">
          <h3 className="font-medium">{count(preview.conflicts.length, "file conflicts", "files conflict")}</h3>
          <ul className="text-small">
            {preview.conflicts.map((conflict) => (
              <li key={fileId(conflict)}>
                {inRoot(conflict.root)}
                <code>{conflict.path}</code> <span className="text-soft">{conflict.reason}</span>
              </li>
            ))}
          </ul>
          <p className="text-small text-soft">
            The conflicts go into its worktree, and the agent gets a turn to settle them.
          </p>
        </section>
      )}
    </Dialog>
  );
}

function describe(preview: UpdatePreview): string {
  if (preview.behind === 0) return `The agent’s branch has everything that is on ${baseName(preview)}.`;
  return `The agent’s branch is ${count(preview.behind, "commit")} behind. An update keeps its uncommitted work, and can be undone.`;
}

function Commits({ root: { behind, commits, skipped, baseBranch }, prefix }: { root: RootUpdate; prefix: string }) {
  if (skipped) return <Warnings warnings={[prefix + skipped]} />;
  if (behind === 0) return null;
  return (
    <div className="space-y-1">
      {prefix && <h3 className="font-medium">{prefix + baseBranch}</h3>}
      <ul
        tabIndex={0}
        aria-label={`${prefix}Commits`}
        className="max-h-44 overflow-y-auto rounded-lg border px-3 py-1.5"
      >
        {commits.map(({ commit, subject, author }) => (
          <li key={commit} className="flex items-baseline gap-2 py-0.5">
            <code className="flex-none text-small text-faint">{commit.slice(0, 7)}</code>
            <span dir="auto" title={subject} className="min-w-0 flex-1 truncate">
              {subject}
            </span>
            <bdi className="max-w-28 truncate text-small text-faint">{author}</bdi>
          </li>
        ))}
        {behind > commits.length && (
          <li className="py-0.5 text-small text-faint">and {count(behind - commits.length, "older commit")}</li>
        )}
      </ul>
    </div>
  );
}
