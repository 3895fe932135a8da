import { api } from "@/state/connection";
import { openDialog } from "@/state/dialogs";
import { composeWorkspace, useWorkspaces } from "@/state/workspaces";
import { Button } from "@/ui/Button";
import { Badge } from "@/ui/labels";
import { Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import type { Workspace } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Folder, FolderPlus, Folders } from "lucide-react";
import { RootList } from "./RootList";

export function Workspaces() {
  const workspaces = useWorkspaces();
  return (
    <Section
      title="Workspaces"
      action={
        <Button small look="quiet" icon={FolderPlus} onClick={composeWorkspace}>
          Add a workspace…
        </Button>
      }
    >
      <ul className="divide-y card">
        {workspaces.length === 0 && <li className="px-3.5 py-3 text-soft">No folders yet.</li>}
        {workspaces.map((workspace) => (
          <WorkspaceRow key={workspace.id} workspace={workspace} />
        ))}
      </ul>
    </Section>
  );
}

function WorkspaceRow({ workspace }: { workspace: Workspace }) {
  const { id, name, roots, trusted, demo, file } = workspace;
  const remove = useMutation({ mutationFn: () => api().removeWorkspace(id) });
  return (
    <li className="space-y-2 px-3.5 py-2.5">
      <div className="flex items-center gap-2.5">
        {roots.length > 1 ? <Folders className="text-faint" /> : <Folder className="text-faint" />}
        <div className="min-w-0 flex-1">
          <p className="flex items-center gap-2 font-medium">
            <span className="truncate">{name}</span>
            {demo && <Badge>Demo</Badge>}
            {!trusted && <Badge>Not trusted</Badge>}
          </p>
          <RootList workspace={workspace} className="text-faint" />
          {file && <p className="text-small text-faint wrap-anywhere">From {file}</p>}
        </div>
        {trusted ? (
          <Button
            small
            look="quiet"
            aria-label={`Configuration of ${name}`}
            onClick={() => openDialog({ kind: "workspace-config", workspace })}
          >
            Configuration…
          </Button>
        ) : (
          <Button small aria-label={`Trust ${name}`} onClick={() => openDialog({ kind: "trust", workspace })}>
            Trust…
          </Button>
        )}
        <Button
          small
          aria-label={`Remove ${name}`}
          title="Spinney forgets the workspace. Its files stay."
          disabled={remove.isPending}
          onClick={() => remove.mutate()}
        >
          Remove
        </Button>
      </div>
      <Problem error={remove.error} />
    </li>
  );
}
