import { hasWorktree, isInTurn } from "@/state/agentFacts";
import { changeAgent } from "@/state/agentMenu";
import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { applyAgent, discardAgent, moveAgent } from "@/state/operations";
import { useHarness } from "@/state/queries";
import { Button, IconButton } from "@/ui/Button";
import { toastOnFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { Archive, CornerDownRight, Square, X } from "lucide-react";
import { useState } from "react";
import { commandRefusal, offeredCommands, parseCommand } from "./commands";
import { ModelPicker, PermissionsPicker } from "./pickers";
import { PromptBox } from "./PromptBox";
import { RestoreCard } from "./RestoreCard";

const waits = { "/worktree": "Moving…", "/apply-worktree": "Applying…", "/delete-worktree": "Discarding…" };

async function send(agent: Agent, draft: string): Promise<boolean> {
  const command = parseCommand(draft);
  const refusal = command && commandRefusal(command, agent);
  if (refusal) throw new Error(refusal);
  if (command?.name === "/apply-worktree") return applyAgent(agent);
  if (command?.name === "/delete-worktree") return discardAgent(agent);
  if (command?.name === "/worktree" && !hasWorktree(agent) && !(await moveAgent(agent))) return false;
  const text = command ? command.text : draft;
  if (text) await stored(api().sendMessage(agent.id, text));
  return true;
}

function describeWait(draft: string): string | undefined {
  const command = parseCommand(draft);
  return command && waits[command.name];
}

export function FollowUp({ agent }: { agent: Agent }) {
  const { id, discarded } = agent;
  // Only opening an agent restores it: a cleanup or an undo that comes while it is open must stand.
  const [discardWhenOpened] = useState(discarded?.operation);
  const harnessLabel = useHarness(agent.harness)?.label ?? agent.harness;
  const inTurn = isInTurn(agent);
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
      <Queue agent={agent} />
      <PromptBox
        draftKey={id}
        label="Follow-up"
        placeholder={inTurn ? "Queue a follow-up for when this turn ends" : "Follow up, / for commands"}
        sendLabel={inTurn ? "Queue message" : "Send"}
        rows={2}
        onSend={(text) => send(agent, text)}
        commands={offeredCommands(agent)}
        describeWait={describeWait}
        pickers={
          <>
            <ModelPicker
              harness={agent.harness}
              prefix={harnessLabel}
              value={agent.model}
              onChange={(model) => changeAgent(id, { model })}
            />
            <PermissionsPicker value={agent.permissions} onChange={(permissions) => changeAgent(id, { permissions })} />
          </>
        }
        buttons={
          inTurn && (
            <IconButton look="plain" icon={Square} label="Stop" className="*:size-2.5 *:fill-current" onClick={stop} />
          )
        }
      />
    </>
  );
}

function Queue({ agent: { id, queue } }: { agent: Agent }) {
  if (queue.length === 0) return null;
  const remove = (message: string) =>
    toastOnFailure("Could not remove the message", stored(api().removeMessage(id, message)));
  return (
    <ol
      aria-label="Queued messages"
      className="mx-2 max-h-32 overflow-y-auto rounded-t-lg border border-b-0 bg-inset py-0.5"
    >
      {queue.map((message) => (
        <li key={message.id} className="flex h-7 items-center gap-2 pr-1 pl-2.5 text-soft">
          <CornerDownRight className="size-3 text-faint" />
          <span title={message.preview} className="flex-1 truncate">
            {message.preview}
          </span>
          <span className="text-small text-faint">Queued</span>
          <IconButton
            small
            icon={X}
            label={`Remove “${message.preview}” from the queue`}
            onClick={() => remove(message.id)}
          />
        </li>
      ))}
    </ol>
  );
}
