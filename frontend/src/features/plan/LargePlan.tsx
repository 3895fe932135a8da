import { selectStep, useSelectedStep } from "@/state/planSelection";
import { rootNames } from "@/ui/roots";
import type { Agent, Plan } from "@sdk";
import { useRef } from "react";
import { focusStep } from "./Graph";
import { LiveGraph } from "./LiveGraph";
import { closeSheet } from "./opened";
import { PlanControls } from "./PlanControls";
import { PlanNote } from "./PlanView";
import { Sheet } from "./Sheet";
import { StepDetails } from "./StepDetails";
import { describeSpend, planLook } from "./wording";

/** The live plan, with the whole window to spread in. */
export function LargePlan({ agent, plan }: { agent: Agent; plan: Plan }) {
  const selected = useSelectedStep(agent.id);
  const step = plan.steps.find(({ id }) => id === selected);
  const frame = useRef<HTMLDivElement>(null);
  const { label, progress } = planLook(plan);
  const roots = [...rootNames(agent.checkouts.map(({ root }) => root)).values()];
  const close = () => {
    focusStep(frame.current, selected);
    selectStep(agent.id, undefined);
  };
  return (
    <Sheet
      ref={frame}
      title={agent.title}
      description={[roots.join(", "), label, progress, describeSpend(agent)].filter(Boolean).join(" · ")}
      buttons={<PlanControls plan={plan} onRemoved={closeSheet} />}
      side={step && <StepDetails parent={agent} plan={plan} step={step} className="flex-1" onClose={close} />}
      onOpen={() => focusStep(frame.current)}
    >
      <PlanNote plan={plan} />
      <div className="my-auto py-2">
        <LiveGraph plan={plan} />
      </div>
    </Sheet>
  );
}
