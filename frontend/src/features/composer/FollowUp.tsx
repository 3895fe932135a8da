import { isInTurn } from "@/state/agentFacts";
import { changeAgent } from "@/state/agentMenu";
import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { useHarness } from "@/state/queries";
import { Button, IconButton } from "@/ui/Button";
import { toastOnFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { Archive, CornerDownRight, Square, X } from "lucide-react";
import { ModelPicker, PermissionsPicker } from "./pickers";
import { PromptBox } from "./PromptBox";

export function FollowUp({ agent }: { agent: Agent }) {
  const { id } = agent;
  const harnessLabel = useHarness(agent.harness)?.label ?? agent.harness;
  const inTurn = isInTurn(agent);
  const stop = () => toastOnFailure("Could not stop the agent", stored(api().stopAgent(id)));

  if (agent.archived) {
    return (
      <div className="flex items-center gap-2 card py-2 pr-2 pl-3.5 text-soft">
        <Archive />
        <p className="flex-1">This agent is archived. Its files are kept.</p>
        <Button onClick={() => changeAgent(id, { archived: false })}>Restore</Button>
      </div>
    );
  }
  return (
    <>
      <Queue agent={agent} />
      <PromptBox
        draftKey={id}
        label="Follow-up"
        placeholder={inTurn ? "Queue a follow-up for when this turn ends" : "Follow up"}
        sendLabel={inTurn ? "Queue message" : "Send"}
        rows={2}
        onSend={(text) => stored(api().sendMessage(id, text)).then(() => true)}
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
