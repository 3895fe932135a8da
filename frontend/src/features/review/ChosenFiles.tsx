import { applyAgent, usePendingAction } from "@/state/operations";
import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import type { Agent } from "@sdk";
import type { Applying } from "./useApplying";

/** It shows nothing until a file is chosen. */
export function ChosenFiles({ agent, applying: { chosen, choose } }: { agent: Agent; applying: Applying }) {
  const pending = usePendingAction(agent.id);
  if (chosen.length === 0) return null;
  const apply = async () => {
    const files = chosen.map(({ change: { root, path } }) => ({ root, path }));
    if (await applyAgent(agent, { files })) choose(chosen, false);
  };
  return (
    <div className="flex flex-none items-center gap-1.5 border-t py-1.5 pr-3 pl-4">
      <p className="min-w-0 flex-1 truncate text-small text-soft">A later apply brings the rest.</p>
      <Button small look="quiet" onClick={() => choose(chosen, false)}>
        Clear
      </Button>
      <Button small look="primary" busy={pending !== undefined} onClick={() => void apply()}>
        Apply {count(chosen.length, "file")}
      </Button>
    </div>
  );
}
