import { useAgent } from "@/state/agents";
import { focusComposer } from "@/state/drafts";
import { usePlan } from "@/state/planQueries";
import { stepTitle } from "@/state/plans";
import { showPlan } from "@/state/planSelection";
import { Banner } from "@/ui/Banner";
import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import { Message } from "@/ui/Message";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Agent, Plan, Step } from "@sdk";
import { CircleX, Hand } from "lucide-react";
import { DemoOffer } from "./DemoOffer";
import { StartStopButton } from "./PlanControls";
import { StepActions } from "./StepActions";
import { needsAnswer, planLook, startLabel, stepLook } from "./wording";

/** Above the follow-up box: how the agent's own plan stands, and whether its step in its parent's plan is held. */
export function PlanBanner({ agent }: { agent: Agent }) {
  const { plan } = usePlan(agent);
  const { plan: parents } = usePlan(useAgent(agent.subagent?.step ? (agent.parent ?? undefined) : undefined));
  const ownStep = parents?.steps.find((step) => step.agent === agent.id && needsAnswer(step));
  const [first, ...others] = plan?.steps.filter(needsAnswer) ?? [];
  return (
    <>
      <DemoOffer agent={agent} />
      {parents && ownStep && <StuckStep plan={parents} step={ownStep} others={0} />}
      {plan && first && plan.state !== "stopped" ? (
        <StuckStep key={first.id} plan={plan} step={first} others={others.length} />
      ) : (
        plan && plan.state !== "done" && <Progress plan={plan} />
      )}
    </>
  );
}

function StuckStep({ plan, step, others }: { plan: Plan; step: Step; others: number }) {
  const failed = step.state === "failed";
  return (
    <Banner
      label="A step needs you"
      icon={failed ? CircleX : Hand}
      title={`“${stepTitle(step)}” ${failed ? "failed" : "is held"}`}
    >
      <p>
        <Message text={step.detail ?? `${stepLook(step, plan).line}.`} />{" "}
        {others > 0 && `${count(others, "more step needs", "more steps need")} you. `}
        <button type="button" className="link" onClick={() => showPlan(plan.agent, step.id)}>
          Show in the plan
        </button>
      </p>
      <StepActions plan={plan} step={step} onAnswered={focusComposer} />
    </Banner>
  );
}

function Progress({ plan }: { plan: Plan }) {
  const { status, label, progress } = planLook(plan);
  return (
    <section aria-label="Plan progress" className="card py-1.5 pr-1.5 pl-3.5">
      <div className="flex flex-wrap items-center justify-end gap-x-1.5 gap-y-1">
        <p className="flex min-w-0 flex-auto items-center gap-2">
          <StatusIcon status={status} />
          <span className="flex-none font-medium">{label}</span>
          <span className="truncate text-small text-soft">{progress}</span>
        </p>
        <Button small look="quiet" onClick={() => showPlan(plan.agent)}>
          Show the plan
        </Button>
        {startLabel(plan) && <StartStopButton plan={plan} onDone={focusComposer} />}
      </div>
      {plan.detail && (plan.state === "failed" || plan.state === "held") && (
        <p className="pr-2 pb-1 pl-[22px] text-soft wrap-anywhere">
          <Message text={plan.detail} />
        </p>
      )}
    </section>
  );
}
