import { worksInWorktree, worktreeNoun } from "@/state/agentFacts";
import { discardAgent, usePendingAction } from "@/state/operations";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/Empty";
import { formatTime } from "@/ui/format";
import type { Agent, Discarded } from "@sdk";
import { Trash2, Wrench } from "lucide-react";

export function DiscardedNote({ agent, discarded }: { agent: Agent; discarded: Discarded }) {
  const noun = worktreeNoun(agent);
  const what = discarded.automatic ? `Cleanup removed the ${noun}` : `You discarded the ${noun}`;
  return (
    <Empty icon={Trash2} title="The changes are saved">
      {what} on {formatTime(discarded.at)}. Restore the agent to review, apply or promote them.
    </Empty>
  );
}

/** A checkout that cannot be read can still be discarded. */
export function RepairNote({ agent, message, onRetry }: { agent: Agent; message: string; onRetry: () => void }) {
  const pending = usePendingAction(agent.id);
  return (
    <Empty
      icon={Wrench}
      title="This checkout needs repair"
      action={
        <div className="flex gap-2">
          <Button onClick={onRetry}>Try again</Button>
          {worksInWorktree(agent) && (
            <Button icon={Trash2} busy={pending !== undefined} onClick={() => void discardAgent(agent)}>
              {pending === "discard" ? "Discarding…" : `Discard ${worktreeNoun(agent)}`}
            </Button>
          )}
        </div>
      }
    >
      <p role="alert">{message}</p>
    </Empty>
  );
}
