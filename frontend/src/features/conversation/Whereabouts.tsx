import { useWorkspace } from "@/state/workspaces";
import { CopyButton } from "@/ui/Copy";
import { count } from "@/ui/format";
import { Badge } from "@/ui/labels";
import { Popover } from "@/ui/Popover";
import { rootName } from "@/ui/roots";
import type { Agent, Checkout } from "@sdk";
import { Folder, FolderGit2, GitBranch } from "lucide-react";
import type { ReactNode } from "react";

const portsPerWorktree = 10;

/** The agent's branch and workspace, which open to show where it works in each root. */
export function Whereabouts({ agent }: { agent: Agent }) {
  const { checkouts } = agent;
  const workspace = useWorkspace(agent.workspace);
  const [first] = checkouts;
  if (!first) return null;
  const parts = [
    first.branch || "detached HEAD",
    workspace?.name,
    checkouts.length > 1 && count(checkouts.length, "root"),
  ];
  const text = parts.filter(Boolean).join(" · ");
  const trigger = (
    <button
      type="button"
      aria-label={`Works in ${text}`}
      className="flex h-6 min-w-0 items-center gap-1.5 rounded-md px-1.5 text-small text-faint hover:bg-selected hover:text-ink data-[state=open]:bg-selected"
    >
      <GitBranch className="size-3" />
      <span className="truncate @max-[88px]/place:hidden">{text}</span>
    </button>
  );
  return (
    <Popover label="Where this agent works" trigger={trigger} className="w-[440px] divide-y">
      {checkouts.map((checkout) => (
        <RootFacts key={checkout.root} agent={agent} checkout={checkout} />
      ))}
    </Popover>
  );
}

function describePlace({ promotion, discarded, subagent }: Agent, { kind, notIsolated }: Checkout): string {
  if (notIsolated) return "Not isolated";
  if (discarded) return "Discarded";
  if (subagent?.shared) return "Shared with its parent";
  if (promotion) return "Promoted to the main checkout";
  return kind === "main" ? "Main checkout" : "Worktree";
}

function RootFacts({ agent, checkout }: { agent: Agent; checkout: Checkout }) {
  const { root, path, copy, branch, kind, base, start, baseBranch, port, notIsolated } = checkout;
  const name = rootName(root, agent.checkouts);
  const Icon = notIsolated ? Folder : FolderGit2;
  const commit = (start ?? base).slice(0, 8);
  return (
    <div role="group" aria-label={name} className="space-y-1.5 px-3.5 py-3">
      <p title={root} className="flex items-center gap-2 font-medium">
        <Icon className="text-faint" />
        <span className="truncate">{name}</span>
        <Badge>{describePlace(agent, checkout)}</Badge>
      </p>
      <dl className="grid grid-cols-[42px_1fr] gap-x-3 gap-y-1 pl-[22px] text-small">
        {agent.remote && (
          <Fact name="Host">{[agent.host, agent.remote.pod].filter(Boolean).join(", in the pod ")}</Fact>
        )}
        <Fact name="Folder">
          <code className="min-w-0 flex-1">{path}</code>
          <CopyButton text={path} label={`Copy the path of ${name}`} className="-my-[3px]" />
        </Fact>
        {copy && (
          <Fact name="Copy">
            <code title="On this machine, and kept in step" className="min-w-0 flex-1">
              {copy}
            </code>
            <CopyButton text={copy} label={`Copy the path of this machine’s copy of ${name}`} className="-my-[3px]" />
          </Fact>
        )}
        {!notIsolated && <Fact name="Branch">{branch ? <code>{branch}</code> : "Detached HEAD"}</Fact>}
        {kind === "worktree" && (
          <Fact name="From">
            {agent.parent ? `Its parent at ${commit}` : baseBranch ? `${baseBranch} at ${commit}` : commit}
            {start && (agent.parent ? ", with uncommitted changes" : ", with your uncommitted changes")}
          </Fact>
        )}
        {port && <Fact name="Ports">{`${port} to ${port + portsPerWorktree - 1} (SPINNEY_PORT)`}</Fact>}
      </dl>
      {notIsolated && (
        <p className="pl-[22px] text-small text-needs-you">
          It is not in a repository, so the agent edits your own files, with no diff or undo.
        </p>
      )}
    </div>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <>
      <dt className="text-faint">{name}</dt>
      <dd className="flex min-w-0 gap-1 text-soft wrap-anywhere">{children}</dd>
    </>
  );
}
