import { useAgent } from "@/state/agents";
import { canMergeIntoParent, isMergedByPlan, openMerge } from "@/state/gather";
import { isCarried } from "@/state/hostFacts";
import { canLand, landAgents } from "@/state/landing";
import { applyAgent, demoteAgent, promoteAgent, usePendingAction } from "@/state/operations";
import { showPlan } from "@/state/planSelection";
import { Button } from "@/ui/Button";
import type { Agent } from "@sdk";
import { ArrowDownFromLine, ArrowUpToLine, GitMerge, Workflow } from "lucide-react";
import { appliesToMain } from "./applyStates";

interface PlaceButtonsProps {
  agent: Agent;
  /** It has changed nothing yet. */
  untouched: boolean;
  /** Some files are chosen, and have a button of their own. */
  choosing: boolean;
}

/** The ways to bring an agent's work into the main checkout, or a promoted agent back out. */
export function PlaceButtons({ agent, untouched, choosing }: PlaceButtonsProps) {
  const pending = usePendingAction(agent.id);
  const busy = pending !== undefined;
  const parent = useAgent(agent.parent ?? undefined);
  if (agent.promotion) {
    return (
      <Button
        icon={ArrowDownFromLine}
        title="Return the agent to its worktree, and put back your branch, files and staging"
        busy={busy}
        onClick={() => void demoteAgent(agent)}
      >
        {pending === "demote" ? "Demoting…" : "Demote"}
      </Button>
    );
  }
  if (parent && isMergedByPlan(agent, parent)) {
    return (
      <Button
        icon={Workflow}
        title="Its plan merges these changes"
        onClick={() => showPlan(parent.id, agent.subagent?.step)}
      >
        Show its step
      </Button>
    );
  }
  if (canMergeIntoParent(agent)) {
    return (
      <Button
        look="primary"
        icon={GitMerge}
        title="Merge these changes into its parent’s files as uncommitted edits"
        disabled={untouched}
        busy={busy}
        onClick={() => openMerge(agent.id)}
      >
        Merge into parent
      </Button>
    );
  }
  if (!appliesToMain(agent)) return null;
  const carried = isCarried(agent); // it must come home before it is promoted
  const applyLabel = choosing ? "Apply all" : "Apply";
  return (
    <>
      {canLand(agent) && !untouched && (
        <Button
          className="@max-[560px]:hidden"
          title="Merge these changes into the base branch, if the checks pass on the result"
          busy={busy}
          onClick={() => landAgents([agent])}
        >
          Land…
        </Button>
      )}
      <Button
        look={carried ? "primary" : "plain"}
        title="Merge these changes into your main checkout as uncommitted edits"
        disabled={untouched}
        busy={busy}
        onClick={() => void applyAgent(agent)}
      >
        {pending === "apply" ? "Applying…" : applyLabel}
      </Button>
      {!carried && (
        <Button
          look="primary"
          icon={ArrowUpToLine}
          className="@max-[380px]:[&>svg]:hidden"
          title="Switch your main checkout to the agent’s branch and work, and let it carry on there"
          busy={busy}
          onClick={() => void promoteAgent(agent)}
        >
          {pending === "promote" ? "Promoting…" : "Promote"}
        </Button>
      )}
    </>
  );
}
