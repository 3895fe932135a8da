import { useAgent } from "@/state/agents";
import { selectStep, useSelectedStep } from "@/state/planSelection";
import { Age } from "@/ui/Age";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Plan, Status, Step } from "@sdk";
import { Graph, type CardPlace } from "./Graph";
import { StepCard } from "./StepCard";
import { stepLook } from "./wording";

export function LiveGraph({ plan }: { plan: Plan }) {
  return (
    <Graph steps={plan.steps} selected={useSelectedStep(plan.agent)}>
      {(step, place) => <LiveCard plan={plan} step={step} place={place} />}
    </Graph>
  );
}

const tones: Partial<Record<Status, "urgent" | "failed" | "muted">> = {
  needs_you: "urgent",
  failed: "failed",
  stopped: "muted",
};

function LiveCard({ plan, step, place }: { plan: Plan; step: Step; place: CardPlace }) {
  const working = step.state === "working";
  const subagent = useAgent(working ? step.agent : undefined);
  const { status, line } = stepLook(step, plan, subagent);
  return (
    <StepCard
      step={step}
      place={place}
      icon={<StatusIcon status={status} />}
      line={line}
      end={subagent && status === "working" && <Age time={subagent.statusAt} />}
      tone={tones[status]}
      onClick={() => selectStep(plan.agent, place.selected ? undefined : step.id)}
    />
  );
}
