import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { openDialog } from "@/state/dialogs";
import { useDraft } from "@/state/drafts";
import { describePayer, harnessStates } from "@/state/harnessFacts";
import { prefer, usePreferences } from "@/state/preferences";
import { useHarnesses, useSettings } from "@/state/queries";
import { navigate } from "@/state/route";
import { composeWorkspace, useWorkspaces } from "@/state/workspaces";
import { Picker, type Choice } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { rootNames } from "@/ui/roots";
import type { CheckoutKind, Harness, Workspace } from "@sdk";
import { Bot, Folder, FolderPlus, GitBranch, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { chooseHarness, chooseWorkspace, offeredHarnesses } from "./choices";
import { commandRefusal, offeredCommands, parseCommand } from "./commands";
import { ModelPicker, PermissionsPicker } from "./pickers";
import { PromptBox } from "./PromptBox";
import { forgetChoices, useStartChoices, worktreeRequest } from "./start";
import { WorktreeOffers, WorktreePickers } from "./WorktreeChoices";

const locations: Choice<CheckoutKind>[] = [
  { value: "worktree", label: "New worktree", detail: "Its own folder and branch. Your files stay as they are." },
  { value: "main", label: "Main checkout", detail: "Edits your own files directly, beside your uncommitted work." },
];

function workspaceChoice({ id, name, roots, trusted }: Workspace): Choice<string> {
  return { value: id, label: name, detail: roots.join(", ") + (trusted ? "" : " · not trusted yet") };
}

function harnessChoice(harness: Harness): Choice<string> {
  const detail = harness.state === "ready" ? describePayer(harness) : harnessStates[harness.state];
  return { value: harness.name, label: harness.label, detail };
}

interface NewAgentProps {
  /** Draws what it takes to make the chosen harness ready. */
  renderSetup: (harness: Harness) => ReactNode;
  footer: ReactNode;
}

export function NewAgent({ renderSetup, footer }: NewAgentProps) {
  const { models, permissions, ...remembered } = usePreferences();
  const workspaces = useWorkspaces();
  const harnesses = useHarnesses();
  const settings = useSettings();
  const workspace = chooseWorkspace(workspaces, remembered.workspace);
  const offered = offeredHarnesses(harnesses.data ?? [], workspace);
  const harness = chooseHarness(offered, remembered.harness, settings.data?.defaultHarness);
  const model = (harness && models[harness.name]) ?? "";
  const choices = useStartChoices(workspace?.id);
  const checkout = parseCommand(useDraft("new"))?.name === "/worktree" ? "worktree" : remembered.checkout;
  const inWorktree = checkout === "worktree";
  const notIsolated = [...rootNames(workspace?.notIsolated ?? []).values()];

  const start = async (draft: string) => {
    const command = parseCommand(draft);
    const refusal = command && commandRefusal(command);
    if (refusal) throw new Error(refusal);
    const prompt = command ? command.text : draft;
    if (!prompt) {
      prefer({ checkout: "worktree" });
      return true;
    }
    if (!workspace?.trusted) {
      if (workspace) openDialog({ kind: "trust", workspace });
      return false;
    }
    const request = { workspace: workspace.id, prompt, harness: harness?.name, model, permissions, checkout };
    const { id } = await stored(api().startAgent({ ...request, ...(inWorktree && worktreeRequest(choices)) }));
    forgetChoices(workspace.id);
    navigate({ screen: "agent", id });
    return true;
  };

  return (
    <div className="flex-1 overflow-y-auto px-6">
      <div className="mx-auto max-w-[680px] pt-[24vh] pb-8">
        <h1 className="mb-4 px-0.5 text-title font-semibold tracking-tight">What should the agent do?</h1>
        <div className="mb-1.5 -ml-1.5 flex">
          <Picker
            name="Workspace"
            icon={Folder}
            value={workspace?.id}
            choices={workspaces.map(workspaceChoice)}
            onChange={(id) => prefer({ workspace: id })}
            action={{ label: "Add a workspace…", icon: FolderPlus, run: composeWorkspace }}
          />
          <Picker
            name="Location"
            icon={GitBranch}
            value={checkout}
            choices={locations}
            onChange={(kind) => prefer({ checkout: kind })}
          />
          {inWorktree && workspace?.trusted && <WorktreePickers workspace={workspace} />}
        </div>
        <PromptBox
          draftKey="new"
          label="Task"
          placeholder="Describe a task. Enter starts the agent; Shift+Enter adds a line."
          sendLabel="Start agent"
          rows={4}
          onSend={start}
          commands={offeredCommands()}
          settings={JSON.stringify([workspace?.id, checkout, harness?.name, choices])}
          blocked={!harness || settings.isPending}
          pickers={
            <>
              <Picker
                name="Harness"
                icon={Bot}
                value={harness?.name}
                text={harnesses.isPending ? "Looking for harnesses…" : undefined}
                choices={offered.map(harnessChoice)}
                onChange={(name) => prefer({ harness: name })}
              />
              {harness?.state === "ready" && (
                <ModelPicker
                  key={harness.name}
                  harness={harness.name}
                  value={model}
                  onChange={(id) => prefer({ models: { ...models, [harness.name]: id } })}
                />
              )}
              <PermissionsPicker value={permissions} onChange={(mode) => prefer({ permissions: mode })} />
            </>
          }
        />
        <div className="mt-3 space-y-2">
          {inWorktree && workspace?.trusted && <WorktreeOffers workspace={workspace} />}
          <Problem error={harnesses.error} />
          {harness?.state === "ready" && <p className="px-0.5 text-small text-faint">{describePayer(harness)}</p>}
          {harness && harness.state !== "ready" && renderSetup(harness)}
          {!inWorktree && <Caution>This agent will edit the files in your main checkout.</Caution>}
          {notIsolated.length > 0 && (
            <Caution>
              Not isolated: {notIsolated.join(", ")}. Outside a repository, the agent edits your own files, with no diff
              or undo.
            </Caution>
          )}
        </div>
        {footer}
      </div>
    </div>
  );
}

function Caution({ children }: { children: ReactNode }) {
  return (
    <p className="flex gap-1.5 px-0.5 text-small text-needs-you">
      <TriangleAlert className="mt-[3px] size-3" />
      <span>{children}</span>
    </p>
  );
}
