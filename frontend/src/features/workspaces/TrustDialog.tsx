import { api } from "@/state/connection";
import { closeDialog } from "@/state/dialogs";
import { Button } from "@/ui/Button";
import { CheckCommands } from "@/ui/CheckCommands";
import { Dialog } from "@/ui/Dialog";
import { Problem } from "@/ui/Problem";
import { rootNames } from "@/ui/roots";
import type { Workspace } from "@sdk";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Bot, GitBranch, Hand, ListChecks, Terminal, TriangleAlert } from "lucide-react";
import { RootList } from "./RootList";

const consequences = [
  { Icon: GitBranch, text: "Spinney runs git there, and with it the filters and programs that its git config names." },
  { Icon: Terminal, text: "Its git hooks run, for example when you commit." },
  { Icon: Bot, text: "Agents follow its instructions, rules and skills." },
  {
    Icon: Hand,
    text: "Its setup commands, agent hooks, MCP servers and allow lists are not covered. Spinney shows them for your approval first, and again when they change.",
  },
];

export function TrustDialog({ workspace }: { workspace: Workspace }) {
  const { id, name, roots, notIsolated = [] } = workspace;
  const trust = useMutation({ mutationFn: () => api().trustWorkspace(id), onSuccess: closeDialog });
  const checks = useQuery({ queryKey: ["workspace-checks", id], queryFn: () => api().workspaceChecks(id), gcTime: 0 });
  const held = checks.data?.projects.flatMap(({ proposed }) => (proposed?.checks.length ? [proposed] : [])) ?? [];
  const names = rootNames(roots);
  if (checks.isPending) return null; // trusting approves them, so they are shown from the start
  return (
    <Dialog
      title={`Trust ${name}?`}
      description="Trust a folder only if you would run its code yourself. You are asked once."
      onClose={closeDialog}
      onSubmit={trust.mutate}
      actions={
        <>
          <Button onClick={closeDialog}>Not now</Button>
          <Button type="submit" look="primary" disabled={trust.isPending}>
            {roots.length > 1 ? `Trust these ${roots.length} folders` : "Trust this folder"}
          </Button>
        </>
      }
    >
      <RootList workspace={workspace} className="space-y-1 rounded-md border bg-inset px-2.5 py-2" />
      <ul className="space-y-2">
        {consequences.map(({ Icon, text }) => (
          <li key={text} className="flex gap-2.5">
            <Icon className="mt-[3px] text-faint" />
            {text}
          </li>
        ))}
        {held.map(({ root, checks }) => (
          <li key={root} className="flex gap-2.5">
            <ListChecks className="mt-[3px] text-faint" />
            <div className="min-w-0 flex-1 space-y-1.5">
              <p>
                Spinney runs these checks {roots.length > 1 && `of ${names.get(root)} `}on agents’ work. You are asked
                again if they change.
              </p>
              <CheckCommands label={`Checks of ${names.get(root)}`} checks={checks} />
            </div>
          </li>
        ))}
        {notIsolated.length > 0 && (
          <li className="flex gap-2.5">
            <TriangleAlert className="mt-[3px] text-needs-you" />A folder that is not isolated is in no repository.
            Agents edit it directly, with no diff or undo.
          </li>
        )}
      </ul>
      <Problem error={trust.error ?? checks.error} />
    </Dialog>
  );
}
