import { useAgent } from "@/state/agents";
import { showPanel } from "@/state/panels";
import { Button } from "@/ui/Button";
import { FileDiff, Undo2 } from "lucide-react";
import { useOpenTurnDialog } from "./TurnDialogs";

/** The buttons on the line that ends a turn. Turn 0 is the line before the first. */
export function TurnActions({ agentId, turn }: { agentId: string; turn: number }) {
  const agent = useAgent(agentId);
  const open = useOpenTurnDialog();
  if (!agent || agent.discarded || agent.checkouts.length === 0) return null;
  // The first checkpoint is taken once setup is over.
  if (turn === 0 && agent.turns <= 1 && agent.checkouts.some(({ setup }) => setup)) return null;
  return (
    <div className="-mr-2 flex flex-none *:font-normal *:text-faint">
      {turn > 0 && (
        <Button
          small
          look="quiet"
          icon={FileDiff}
          title="Show what this turn changed"
          aria-label={`Changes in turn ${turn}`}
          onClick={() => showPanel(agentId, "changes", { action: `turn-${turn}` })}
        >
          <span className="@max-md:hidden">Changes</span>
        </Button>
      )}
      <Button
        small
        look="quiet"
        icon={Undo2}
        aria-label={`Rewind to here, ${turn > 0 ? `after turn ${turn}` : "before the first turn"}`}
        onClick={() => open({ kind: "rewind", turn })}
      >
        Rewind to here
      </Button>
    </div>
  );
}

export function StartLine({ agentId }: { agentId: string }) {
  return (
    <div className="flex h-6 items-center gap-2 text-small text-faint">
      Start
      <span className="flex-1 border-t" />
      <TurnActions agentId={agentId} turn={0} />
    </div>
  );
}
