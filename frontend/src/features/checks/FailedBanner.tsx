import { isInTurn } from "@/state/agentFacts";
import { checkOutcome, hasFailed, verdictOf } from "@/state/checks";
import { showPanel } from "@/state/panels";
import { Banner } from "@/ui/Banner";
import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import type { Agent } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { ListX, Wrench } from "lucide-react";
import { fixChecks } from "./actions";

export function FailedBanner({ agent }: { agent: Agent }) {
  const fix = useMutation({ mutationFn: () => fixChecks(agent) });
  const { id, checks = [], settled, archived, discarded, pause, plan, subagent } = agent;
  // A plan deals with its own failed checks, and has its own banner.
  const planned = subagent?.step || (plan && plan.state !== "done");
  if (verdictOf(checks) !== "failed" || isInTurn(agent) || settled || archived || discarded || pause || planned) {
    return null;
  }
  const failed = checks.filter(hasFailed);
  return (
    <Banner
      label="Failed checks"
      icon={ListX}
      title={`${count(failed.length, "check")} failed`}
      error={fix.error}
      actions={
        <>
          <Button onClick={() => showPanel(id, "checks", { action: "focus" })}>Show log</Button>

          <Button look="primary" icon={Wrench} busy={fix.isPending} onClick={() => fix.mutate()}>
            Fix with agent
          </Button>
        </>
      }
    >
      {failed.slice(0, 3).map((check) => (
        <p key={check.id} className="truncate">
          <span className="text-ink">{check.name}</span> · {checkOutcome(check)}
        </p>
      ))}
    </Banner>
  );
}
