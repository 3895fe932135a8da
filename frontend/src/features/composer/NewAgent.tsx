import { api } from "@/state/connection";
import { openDialog } from "@/state/dialogs";
import { useDraft } from "@/state/drafts";
import { cloudHost, findHost, localHost } from "@/state/hostFacts";
import { useHosts } from "@/state/hosts";
import { cloudOrGuide, useHostList } from "@/state/moving";
import { prefer, usePreferences } from "@/state/preferences";
import { useHarnesses, useSettings } from "@/state/queries";
import { composeWorkspace, useWorkspaces } from "@/state/workspaces";
import { describeUnpriced } from "@/ui/budget";
import { modifierName } from "@/ui/keys";
import { Picker, type Choice } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { rootNames } from "@/ui/roots";
import type { Harness, Workspace } from "@sdk";
import { Bot, Folder, FolderPlus, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { BudgetPicker } from "./BudgetPicker";
import {
  chooseHarness,
  chooseWorkspace,
  commandHarness,
  describeReady,
  harnessChoice,
  offeredHarnesses,
} from "./choices";
import { cloudTask, commandRefusal, offeredCommands, parseCommand, type CommandName } from "./commands";
import { OriginOffer, PolicyChoices } from "./ForgeChoices";
import { harnessRefusal, hasImages } from "./images";
import { LocationPicker } from "./LocationPicker";
import { ordinaryMode } from "./modes";
import { OriginPicker } from "./OriginPicker";
import { askForBestOf } from "./parallel";
import { ModelPicker, ModePicker, PermissionsPicker, SandboxPicker } from "./pickers";
import { PromptBox } from "./PromptBox";
import { choose, forgetChoices, useStartChoices, worktreeRequest } from "./start";
import { newDraft, startAgent } from "./starting";
import { Returned, Starts } from "./Starts";
import { useSavedCommands } from "./useSavedCommands";
import { WorktreeOffers, WorktreePickers } from "./WorktreeChoices";

const worktreeStarts: (CommandName | undefined)[] = ["/worktree", "/multitask", "/best-of-n"];

const taskPlaceholder = `Describe a task, @ for files, / for commands.
Enter starts the agent; ${modifierName}+Enter starts it and stays here.`;

function workspaceChoice({ id, name, roots, trusted, host }: Workspace): Choice<string> {
  const detail = [roots.join(", "), host && `on ${host}`, !trusted && "not trusted yet"];
  return { value: id, label: name, detail: detail.filter(Boolean).join(" · ") };
}

interface NewAgentProps {
  /** Draws what it takes to make the chosen harness ready. */
  renderSetup: (harness: Harness) => ReactNode;
  footer: ReactNode;
}

export function NewAgent({ renderSetup, footer }: NewAgentProps) {
  const { models, ...remembered } = usePreferences();
  const workspaces = useWorkspaces();
  const harnesses = useHarnesses();
  const settings = useSettings();
  const workspace = chooseWorkspace(workspaces, remembered.workspace);
  const offered = offeredHarnesses(harnesses.data ?? [], workspace);
  const harness = chooseHarness(offered, remembered.harness, settings.data?.defaultHarness);
  const terminal = harness?.terminal === true;
  const runsCommand = harness?.name === commandHarness;
  const permissions = terminal ? remembered.terminalPermissions : remembered.permissions;
  const model = (harness && !terminal ? models[harness.name] : undefined) ?? "";
  const choices = useStartChoices(workspace?.id);
  const typed = useDraft(newDraft);
  const [hosts, hostsPending] = [useHostList(), useHosts().isPending];
  const cloud = findHost(cloudHost, hosts)?.name ?? cloudHost;
  const usualHost = hosts.find(({ name }) => name === remembered.host)?.name;
  const host = workspace?.host ? undefined : cloudTask(typed) === undefined ? usualHost : cloud;
  const needsWorktree = choices.origin !== undefined || worktreeStarts.includes(parseCommand(typed)?.name);
  const checkout = host || needsWorktree ? "worktree" : remembered.checkout;
  const elsewhere = host ?? workspace?.host;
  const inWorktree = checkout === "worktree";
  const notIsolated = [...rootNames(workspace?.notIsolated ?? []).values()];
  const mode = harness && choices.modes?.[harness.name];
  const budget = terminal ? undefined : (choices.budget ?? settings.data?.agentBudget);
  const imageRefusal = harness && harnessRefusal(harness.label, harness.capabilities, terminal);
  const readConfig =
    workspace?.trusted && !terminal ? () => api().workspaceConfig(workspace.id, harness?.name) : undefined;
  const saved = useSavedCommands(newDraft, [workspace?.id, workspace?.trusted, harness?.name], readConfig);
  const chosenNow = JSON.stringify([workspace?.id, checkout, host, harness?.name, choices]);

  const start = async (draft: string, stay: boolean) => {
    const forCloud = cloudTask(draft);
    if (forCloud === "") throw new Error("Type the task too, as in & Fix the flaky test.");
    if (forCloud && workspace?.host)
      throw new Error(`This workspace is on ${workspace.host}, so its agents run there.`);
    const command = parseCommand(forCloud ?? draft);
    const refusal = command && commandRefusal(command);
    if (refusal) throw new Error(refusal);
    const prompt = command?.text ?? forCloud ?? draft;
    if (!prompt && !choices.origin) {
      prefer({ checkout: "worktree" });
      return true;
    }
    if (!workspace?.trusted) {
      if (workspace) openDialog({ kind: "trust", workspace });
      return false;
    }
    if (forCloud && !(await cloudOrGuide(harness?.name))) return false;
    const request = { workspace: workspace.id, prompt, harness: harness?.name, model, permissions, checkout, host };
    const chosen = { mode, budget: budget && choices.budget, ...(inWorktree && worktreeRequest(choices)) };
    if (command?.name === "/best-of-n") {
      // Modes belong to one harness, and the candidates may each have another.
      const started = await askForBestOf(newDraft, prompt, { ...request, ...chosen, mode: undefined });
      if (started) forgetChoices(workspace.id);
      return started;
    }
    if (imageRefusal && hasImages(newDraft)) throw new Error(imageRefusal);
    await startAgent({ typed: draft, request: { ...request, ...chosen }, terminal }, choices, stay);
    return true;
  };

  return (
    <div className="flex-1 overflow-y-auto px-6">
      <div className="mx-auto max-w-[680px] pt-[24vh] pb-8">
        <div className="-mr-1.5 mb-4 flex items-center justify-between gap-2">
          <h1 className="px-0.5 text-title font-semibold tracking-tight">What should the agent do?</h1>
          {workspace?.trusted && <OriginPicker key={workspace.id} workspace={workspace} />}
        </div>
        <div className="-mx-1.5 mb-1.5 flex">
          <Picker
            name="Workspace"
            icon={Folder}
            value={workspace?.id}
            choices={workspaces.map(workspaceChoice)}
            onChange={(id) => prefer({ workspace: id })}
            action={{ label: "Add a workspace…", icon: FolderPlus, run: composeWorkspace }}
          />
          <LocationPicker workspace={workspace} checkout={checkout} host={host} />
          {inWorktree && workspace?.trusted && <WorktreePickers workspace={workspace} host={host ?? localHost} />}
          <span className="flex-1" />
          {workspace && settings.data && !terminal && (
            <BudgetPicker
              value={budget ?? {}}
              onChange={(next) => choose(workspace.id, { budget: next })}
              unpriced={settings.data.unpriced}
              capabilities={harness?.capabilities}
            />
          )}
        </div>
        <PromptBox
          draftKey={newDraft}
          label="Task"
          placeholder={runsCommand ? "A command to run, such as ./fix.sh" : taskPlaceholder}
          sendLabel="Start agent"
          rows={4}
          onSend={start}
          commands={runsCommand ? [] : offeredCommands(undefined, saved, harness?.label)}
          mentions={workspace && !runsCommand ? { workspace } : undefined}
          optional={choices.origin !== undefined}
          textOnly={terminal}
          tray={<Returned task={typed + chosenNow} />}
          imageRefusal={imageRefusal}
          settings={chosenNow}
          blocked={!harness || settings.isPending || (remembered.host !== undefined && hostsPending)}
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
              {harness?.state === "ready" && !terminal && (
                <ModelPicker
                  key={harness.name}
                  harness={harness.name}
                  value={model}
                  onChange={(id) => prefer({ models: { ...models, [harness.name]: id } })}
                />
              )}
              {harness?.state === "ready" && !terminal && workspace && (
                <ModePicker
                  key={`${harness.name}/mode`}
                  harness={harness.name}
                  value={mode ?? ordinaryMode}
                  onChange={(id) => choose(workspace.id, { modes: { ...choices.modes, [harness.name]: id } })}
                />
              )}
              {terminal ? (
                <SandboxPicker value={permissions} onChange={(next) => prefer({ terminalPermissions: next })} />
              ) : (
                <PermissionsPicker value={permissions} onChange={(next) => prefer({ permissions: next })} />
              )}
            </>
          }
        />
        <div className="mt-3 space-y-2">
          {workspace?.trusted && <OriginOffer workspace={workspace.id} />}
          {inWorktree && workspace?.trusted && <WorktreeOffers workspace={workspace} />}
          {inWorktree && workspace?.trusted && <PolicyChoices workspace={workspace.id} terminal={terminal} />}
          <Problem error={harnesses.error} />
          {elsewhere && (
            <p className="px-0.5 text-small text-faint">
              It runs on {elsewhere}, with that host’s harness and login, and keeps working while this machine is off.
            </p>
          )}
          {harness?.state === "ready" && !elsewhere && (
            <p className="px-0.5 text-small text-faint">{describeReady(harness)}</p>
          )}
          {Boolean(budget?.usd) && harness?.capabilities?.cost === false && settings.data && (
            <Caution>{describeUnpriced(settings.data.unpriced, harness.capabilities)}</Caution>
          )}
          {harness && harness.state !== "ready" && !elsewhere && renderSetup(harness)}
          {!inWorktree && <Caution>This agent will edit the files in your main checkout.</Caution>}
          {notIsolated.length > 0 && (
            <Caution>
              Not isolated: {notIsolated.join(", ")}. Outside a repository, the agent edits your own files, with no diff
              or undo.
            </Caution>
          )}
        </div>
        <Starts />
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
