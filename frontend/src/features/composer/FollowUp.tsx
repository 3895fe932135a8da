import { hasWorktree, isInTurn, isUnderWay } from "@/state/agentFacts";
import { changeAgent } from "@/state/agentMenu";
import { stored } from "@/state/agents";
import { runAutopilotCommand } from "@/state/autopilot";
import { api } from "@/state/connection";
import { useComposerAction, useDraft } from "@/state/drafts";
import { applyAgent, discardAgent, moveAgent } from "@/state/operations";
import { setPanel } from "@/state/panels";
import { useHarness } from "@/state/queries";
import { askOnTheSide } from "@/state/sideQuestions";
import { describeSteering } from "@/state/steering";
import { useInActiveTile, useTiles } from "@/state/tiles";
import { Button, IconButton } from "@/ui/Button";
import { modifierName } from "@/ui/keys";
import { toastOnFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { Archive, ArrowLeftRight, Square } from "lucide-react";
import { useState, type ReactNode } from "react";
import { commandHarness } from "./choices";
import { bringToCloud, delegateToCloud } from "./cloud";
import { cloudFollowUp, commandRefusal, offeredCommands, parseCommand, type CommandName } from "./commands";
import { harnessRefusal, sendWithImages } from "./images";
import { ordinaryMode } from "./modes";
import { askForBestOf, besideAgent } from "./parallel";
import { ModelPicker, ModePicker, PermissionsPicker, SandboxPicker } from "./pickers";
import { PromptBox } from "./PromptBox";
import { RestoreCard } from "./RestoreCard";
import { SwitchDialog } from "./SwitchDialog";
import { useSavedCommands } from "./useSavedCommands";

const waits: Partial<Record<CommandName, string>> = {
  "/worktree": "Moving…",
  "/apply-worktree": "Applying…",
  "/delete-worktree": "Discarding…",
  "/autopilot": "One moment…",
};

const typingIn = { label: "Type in", detail: "Types it into the program, as soon as that is reading", joins: true };

async function send(agent: Agent, draft: string, steer: boolean, imageRefusal?: string): Promise<boolean> {
  const command = parseCommand(draft);
  const refusal = command && commandRefusal(command, agent);
  if (refusal) throw new Error(refusal);
  if (command?.name === "/btw") {
    askOnTheSide(agent.id, command.text);
    return true;
  }
  if (command?.name === "/best-of-n") return askForBestOf(agent.id, command.text, besideAgent(agent));
  if (command?.name === "/multitask") return multitask(agent, command.text, imageRefusal);
  if (command?.name === "/in-cloud") return delegateToCloud(agent, command.text);
  if (command?.name === "/autopilot") return runAutopilotCommand(agent, command.text);
  if (command?.name === "/apply-worktree") return applyAgent(agent);
  if (command?.name === "/delete-worktree") return discardAgent(agent);
  if (command?.name === "/worktree" && !hasWorktree(agent) && !(await moveAgent(agent))) return false;
  const inCloud = cloudFollowUp(draft);
  if (inCloud !== undefined && !(await bringToCloud(agent))) return false;
  const text = command?.text ?? inCloud ?? draft;
  if (!text) return true;
  await sendWithImages(agent.id, imageRefusal, (attachments) =>
    stored(api().sendMessage(agent.id, text, { attachments, steer })),
  );
  return true;
}

/** With no text, it is the queued messages that become parallel work. */
async function multitask({ id }: Agent, text: string, imageRefusal?: string): Promise<boolean> {
  if (text) await sendWithImages(id, imageRefusal, (attachments) => stored(api().multitask(id, { text, attachments })));
  else await stored(api().multitaskQueue(id));
  setPanel(id, { tab: "plan" });
  return true;
}

function describeWait(draft: string): string | undefined {
  const command = parseCommand(draft);
  return command ? waits[command.name] : cloudFollowUp(draft) === undefined ? undefined : "Moving…";
}

interface FollowUpProps {
  agent: Agent;
  /** What stands above the box while the agent can take a message. */
  banners: ReactNode;
  queue: ReactNode;
  ring: ReactNode;
}

export function FollowUp({ agent, banners, queue, ring }: FollowUpProps) {
  const { id, discarded, terminal } = agent;
  const runsCommand = agent.harness === commandHarness;
  // Only opening an agent restores it: a cleanup or an undo that comes while it is open must stand.
  // A tile that comes back with the layout was not opened.
  const inActiveTile = useInActiveTile();
  const [discardWhenOpened] = useState(inActiveTile ? discarded?.operation : undefined);
  const isLow = useTiles(
    ({ columns, expanded }) =>
      !expanded && columns.some(({ tiles }) => tiles.length > 1 && tiles.some((tile) => tile.id === id)),
  );
  const [switching, setSwitching] = useState(false);
  const harness = useHarness(agent.harness);
  const harnessLabel = harness?.label ?? agent.harness;
  const imageRefusal = harnessRefusal(harnessLabel, agent.capabilities ?? harness?.capabilities, terminal);
  const saved = useSavedCommands(id, [id, agent.harness], terminal ? undefined : () => api().agentConfig(id));
  const isCommand = parseCommand(useDraft(id)) !== undefined;
  const steering = terminal ? typingIn : describeSteering(agent);
  const shortcut = `${modifierName}+Enter ${steering.joins ? "steers" : "queues it first"}`;
  const inTurn = isInTurn(agent);
  const steers = inTurn && !isCommand;
  const forTerminal = agent.program ? "A message for the program" : "The next command to run";
  const idle = runsCommand ? forTerminal : "Follow up, @ for files, / for commands";
  const busy = terminal
    ? `Queue a follow-up. ${modifierName}+Enter types it into the program`
    : `Queue a follow-up. ${shortcut}, /btw asks on the side`;
  useComposerAction("switchHarness", discarded || agent.archived ? undefined : () => setSwitching(true));
  const stop = () => toastOnFailure("Could not stop the agent", stored(api().stopAgent(id)));

  if (discarded) {
    const atOnce = discarded.automatic && discarded.operation === discardWhenOpened;
    return <RestoreCard agent={agent} discarded={discarded} atOnce={atOnce} />;
  }
  if (agent.archived) {
    return (
      <div className="flex items-center gap-2 card py-2 pr-2 pl-3.5 text-soft">
        <Archive />
        <p className="flex-1">This agent is archived. Its files are kept.</p>
        <Button onClick={() => changeAgent(id, { archived: false })}>Unarchive</Button>
      </div>
    );
  }
  return (
    <>
      <div className="mb-2 min-h-0 space-y-2 overflow-y-auto empty:hidden">{banners}</div>
      <PromptBox
        draftKey={id}
        label="Follow-up"
        placeholder={inTurn ? busy : idle}
        sendLabel={steers ? "Queue message" : "Send"}
        rows={isLow ? 1 : 2}
        onSend={(text, withModifier) => send(agent, text, steers && withModifier, imageRefusal)}
        steering={steers ? steering : undefined}
        textOnly={terminal}
        commands={runsCommand ? [] : offeredCommands(agent, saved, harnessLabel)}
        mentions={runsCommand ? undefined : { agent }}
        imageRefusal={imageRefusal}
        settings={JSON.stringify([agent.harness, agent.budget, agent.pause])}
        tray={queue}
        describeWait={describeWait}
        pickers={
          terminal ? (
            <SandboxPicker value={agent.permissions} onChange={(permissions) => changeAgent(id, { permissions })} />
          ) : (
            <>
              <ModelPicker
                key={agent.harness}
                harness={agent.harness}
                prefix={harnessLabel}
                value={agent.model}
                onChange={(model) => changeAgent(id, { model })}
                action={{ label: "Switch harness…", icon: ArrowLeftRight, run: () => setSwitching(true) }}
              />
              <ModePicker
                key={`${agent.harness}/mode`}
                harness={agent.harness}
                value={agent.mode ?? ordinaryMode}
                note={inTurn ? "It takes effect at the next turn." : undefined}
                onChange={(mode) => changeAgent(id, { mode })}
              />
              <PermissionsPicker
                value={agent.permissions}
                onChange={(permissions) => changeAgent(id, { permissions })}
              />
            </>
          )
        }
        buttons={
          <>
            {terminal ? (
              <IconButton icon={ArrowLeftRight} label="Switch harness…" onClick={() => setSwitching(true)} />
            ) : (
              ring
            )}
            {isUnderWay(agent) && (
              <IconButton
                look="plain"
                icon={Square}
                label="Stop"
                className="*:size-2.5 *:fill-current"
                onClick={stop}
              />
            )}
          </>
        }
      />
      {switching && <SwitchDialog agent={agent} onClose={() => setSwitching(false)} />}
    </>
  );
}
