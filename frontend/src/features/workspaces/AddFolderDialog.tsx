import { bridge } from "@/state/bridge";
import { closeDialog } from "@/state/dialogs";
import { hostChoices, iconOfName, localHost } from "@/state/hostFacts";
import { useHostList } from "@/state/moving";
import { addWorkspace, useWorkspaces } from "@/state/workspaces";
import { Button, IconButton } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Picker } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { rootNames } from "@/ui/roots";
import { toastOnFailure } from "@/ui/toasts";
import { useMutation } from "@tanstack/react-query";
import { FileJson, FolderOpen, Plus, X } from "lucide-react";
import { useState } from "react";
import { filledPaths, knownFolders, withPath } from "./paths";

/** It opens with a path and an error when a folder from the system's dialog was refused. */
export function AddFolderDialog(initial: { path?: string; error?: unknown }) {
  const [paths, storePaths] = useState([initial.path ?? ""]);
  const [name, setName] = useState("");
  const [host, setHost] = useState<string>();
  const hosts = useHostList().filter(({ kind }) => kind === "ssh");
  const roots = filledPaths(paths);
  const known = [...rootNames(knownFolders(useWorkspaces(), roots, host))];
  const add = useMutation({ mutationFn: (chosen: string[]) => addWorkspace(chosen, name.trim(), host) });
  const [edited, setEdited] = useState(false);
  const setPaths = (next: string[]) => {
    storePaths(next);
    setEdited(true);
    if (add.isError) add.reset();
  };
  const native = host ? undefined : bridge();
  const openFile = async () => {
    const file = await native?.PickWorkspaceFile();
    if (!file) return;
    setPaths([file]);
    add.mutate([file]);
  };

  return (
    <Dialog
      title="Add a workspace"
      description="Give a git repository, a .code-workspace file, or several folders that you work on together. Nothing runs in it until you trust it."
      onClose={closeDialog}
      onSubmit={() => add.mutate(roots)}
      busy={paths.length > 1}
      actions={
        <>
          {native && (
            <Button
              icon={FileJson}
              className="mr-auto"
              onClick={() => toastOnFailure("Could not open the file dialog", openFile())}
            >
              Open a .code-workspace…
            </Button>
          )}
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" look="primary" disabled={roots.length === 0 || add.isPending}>
            {host && add.isPending ? `Asking ${host}…` : "Add"}
          </Button>
        </>
      }
    >
      {hosts.length > 0 && (
        <div className="flex items-center gap-2">
          <span className="text-soft">The folders are on</span>
          <Picker
            outlined
            name="Host"
            icon={iconOfName(host ?? localHost, hosts)}
            value={host ?? localHost}
            choices={hostChoices(hosts)}
            onChange={(chosen) => {
              setHost(chosen === localHost ? undefined : chosen);
              setPaths(paths);
            }}
          />
        </div>
      )}
      <div className="space-y-2">
        {paths.map((path, index) => (
          <PathField
            key={index}
            label={index === 0 ? "Path" : `Path ${index + 1}`}
            path={path}
            native={native}
            onChange={(next) => setPaths(paths.with(index, next))}
            onRemove={paths.length > 1 ? () => setPaths(paths.toSpliced(index, 1)) : undefined}
          />
        ))}
        <div className="flex flex-wrap gap-1.5">
          <Button small icon={Plus} onClick={() => setPaths([...paths, ""])}>
            Another folder
          </Button>
          {known.map(([root, folder]) => (
            <Button
              key={root}
              small
              look="quiet"
              icon={Plus}
              title={root}
              aria-label={`Include ${folder}`}
              onClick={() => setPaths(withPath(paths, root))}
            >
              <span className="max-w-32 truncate">{folder}</span>
            </Button>
          ))}
        </div>
      </div>
      <Field label="Name" placeholder="Taken from the folders or the file" value={name} onChange={setName} />
      {host && (
        <p className="text-small text-soft">
          Its agents run on {host}, and nothing of it is copied here. Their conversations stay readable offline.
        </p>
      )}
      {paths.length > 1 && (
        <p className="text-small text-soft">
          An agent gets a worktree of each repository, laid out as these are. A folder outside a repository is not
          isolated: agents edit it directly.
        </p>
      )}
      <Problem error={add.isIdle && !edited ? initial.error : add.error} />
    </Dialog>
  );
}

interface PathFieldProps {
  label: string;
  path: string;
  /** Absent where the system's dialog cannot show the folder. */
  native: ReturnType<typeof bridge>;
  onChange: (path: string) => void;
  onRemove: (() => void) | undefined;
}

function PathField({ label, path, native, onChange, onRemove }: PathFieldProps) {
  const browse = async () => {
    const folder = await native?.PickFolder();
    if (folder) onChange(folder);
  };
  return (
    <div className="flex items-center gap-1.5">
      <input
        autoFocus
        aria-label={label}
        placeholder="~/code/project"
        spellCheck={false}
        className="field font-mono text-small/5"
        value={path}
        onChange={(event) => onChange(event.target.value)}
      />
      {native && (
        <IconButton
          icon={FolderOpen}
          label={`Browse for ${label.toLowerCase()}`}
          onClick={() => toastOnFailure("Could not open the folder dialog", browse())}
        />
      )}
      {onRemove && <IconButton icon={X} label={`Remove ${label.toLowerCase()}`} onClick={onRemove} />}
    </div>
  );
}
