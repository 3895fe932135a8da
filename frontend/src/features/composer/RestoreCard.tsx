import { worktreeNoun } from "@/state/agentFacts";
import { restoreAgent, usePendingAction } from "@/state/operations";
import { Button } from "@/ui/Button";
import { Output } from "@/ui/Output";
import type { Agent, Discarded } from "@sdk";
import { ArchiveRestore, CircleDashed, Trash2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { describeKept } from "./trash";

interface RestoreCardProps {
  agent: Agent;
  discarded: Discarded;
  atOnce: boolean;
}

export function RestoreCard({ agent, discarded, atOnce }: RestoreCardProps) {
  const isPending = usePendingAction(agent.id) === "restore";
  const asked = useRef(false);
  useEffect(() => {
    if (!atOnce || asked.current) return;
    asked.current = true;
    void restoreAgent(agent);
  }, [atOnce, agent]);
  const [now] = useState(Date.now);

  const noun = worktreeNoun(agent);
  const cause = `${discarded.automatic ? "Cleanup" : "You"} discarded this agent's ${noun}`;
  return (
    <section aria-label="Discarded" className="flex flex-wrap items-start gap-2 card py-2.5 pr-2.5 pl-3.5">
      {isPending ? <CircleDashed className="mt-[3px] text-working" /> : <Trash2 className="mt-[3px] text-faint" />}
      <div className="min-w-0 flex-1 basis-56">
        <h2 aria-live="polite" className="font-semibold">
          {isPending ? `Restoring the ${noun}…` : cause}
        </h2>
        <p className="text-soft">{describeKept(discarded, now)}</p>
        {discarded.unsaved && (
          <div className="mt-2">
            <Output label="Only in the trash" text={discarded.unsaved.join("\n")} />
          </div>
        )}
      </div>
      <Button
        look="primary"
        icon={ArchiveRestore}
        className="ml-auto self-center"
        busy={isPending}
        onClick={() => void restoreAgent(agent)}
      >
        Restore
      </Button>
    </section>
  );
}
