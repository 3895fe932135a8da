import { AllowedHosts } from "@/state/AllowedHosts";
import { useDraft } from "@/state/drafts";
import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import type { Workspace } from "@sdk";
import { CloudDownload, SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { BasePicker } from "./BasePicker";
import { sendsMessage } from "@/ui/typing";
import { PickerPanel } from "./PickerPanel";
import { choose, isOwnBase, useStartChoices } from "./start";
import { useBases } from "./useBases";

interface WorktreeChoicesProps {
  /** It must be trusted, since reading its branches runs git. */
  workspace: Workspace;
}

function useChoicesAndBases(workspace: Workspace, picking = false) {
  const choices = useStartChoices(workspace.id);
  const typing = useDraft("new") !== "";
  return { ...choices, ...useBases(workspace, choices.base, typing || picking) };
}

/** The pickers for a new worktree's base, name and setup. */
export function WorktreePickers({ workspace, host }: WorktreeChoicesProps & { host: string }) {
  const [picking, setPicking] = useState(false);
  const { base, origin, bases, error, refetch, fetched, fetchError } = useChoicesAndBases(workspace, picking);
  const shared =
    workspace.roots.length > 1 ? "A repository without the one you choose starts from its HEAD." : undefined;
  return (
    <>
      {!isOwnBase(origin) && (
        <BasePicker
          bases={bases}
          fetched={fetched}
          value={base}
          note={(error ?? fetchError)?.message ?? shared}
          open={picking}
          onOpenChange={(open) => {
            setPicking(open);
            if (open) void refetch();
          }}
          onChange={(next) => choose(workspace.id, { base: next })}
        />
      )}
      <Options workspace={workspace} host={host} />
    </>
  );
}

function Options({ workspace, host }: WorktreeChoicesProps & { host: string }) {
  const { id } = workspace;
  const [open, setOpen] = useState(false);
  const { name, skipSetup, subagentHosts = [] } = useStartChoices(id);
  const text =
    [name.trim(), skipSetup && "no setup", subagentHosts.length > 0 && count(subagentHosts.length, "host")]
      .filter(Boolean)
      .join(" · ") || "Options";
  return (
    <PickerPanel name="Worktree" icon={SlidersHorizontal} text={text} open={open} onOpenChange={setOpen}>
      <div className="space-y-3 p-3">
        <label className="block space-y-1">
          <span className="block font-medium">Name</span>
          <input
            placeholder="Taken from the task"
            spellCheck={false}
            className="field"
            value={name}
            onChange={(event) => choose(id, { name: event.target.value })}
            onKeyDown={(event) => {
              if (!sendsMessage(event.nativeEvent)) return;
              event.preventDefault();
              setOpen(false);
            }}
          />
          <span className="block text-small text-faint">For the worktree's folder and its branch.</span>
        </label>
        <LabelledCheckbox
          checked={skipSetup}
          onChange={(checked) => choose(id, { skipSetup: checked })}
          label="Skip setup"
          detail="Runs none of the project's setup commands."
        />
        {!workspace.host && (
          <AllowedHosts own={host} allowed={subagentHosts} onChange={(next) => choose(id, { subagentHosts: next })} />
        )}
      </div>
    </PickerPanel>
  );
}

/** What a new worktree would lack: the user's uncommitted changes, and the remote's newer commits. */
export function WorktreeOffers({ workspace }: WorktreeChoicesProps) {
  const { base, origin, withChanges, bases, fetched } = useChoicesAndBases(workspace);
  if (isOwnBase(origin)) return null;
  const uncommitted = bases?.uncommitted ?? 0;
  return (
    <>
      {(uncommitted > 0 || withChanges) && (
        <div className="flex px-0.5 text-soft">
          <LabelledCheckbox
            checked={withChanges}
            onChange={(checked) => choose(workspace.id, { withChanges: checked })}
            label={`Include my uncommitted changes (${count(uncommitted, "file")})`}
          />
        </div>
      )}
      {fetched && !base?.fetchedFor && (
        <div role="status" className="flex items-center gap-2 px-0.5 text-soft">
          <CloudDownload className="text-faint" />
          <p className="min-w-0 wrap-anywhere">
            The {fetched.label} is {fetched.detail}.
          </p>
          <Button small onClick={() => choose(workspace.id, { base: fetched })}>
            Start from it
          </Button>
        </div>
      )}
    </>
  );
}
