import { focusComposer } from "@/state/drafts";
import { usePanelRequest } from "@/state/panels";
import { usePlan } from "@/state/planQueries";
import { canBuildInParallel, canHavePlan } from "@/state/plans";
import { selectStep, useSelectedStep } from "@/state/planSelection";
import { Button, IconButton } from "@/ui/Button";
import { Empty, Loading } from "@/ui/Empty";
import { Message } from "@/ui/Message";
import { Problem } from "@/ui/Problem";
import { StatusIcon } from "@/ui/StatusIcon";
import { useSize } from "@/ui/useSize";
import type { Agent, Plan } from "@sdk";
import { Maximize2, Plus, Workflow } from "lucide-react";
import { useEffect, useRef, type CSSProperties } from "react";
import { buildInParallel } from "./building";
import { focusStep } from "./Graph";
import { LiveGraph } from "./LiveGraph";
import { openSheet } from "./opened";
import { PlanControls } from "./PlanControls";
import { StepDetails } from "./StepDetails";
import { describeSpend, planLook } from "./wording";

/** The top of an agent's Plan tab. */
export function PlanView({ agent }: { agent: Agent }) {
  const { plan, error, reload } = usePlan(agent);
  const frame = useRef<HTMLDivElement>(null);
  const focus = () => {
    const first = (selector: string) => frame.current?.querySelector<HTMLElement>(selector);
    (first('[data-step][aria-pressed="true"]') ?? first("[data-step]") ?? first("button") ?? frame.current)?.focus();
  };
  usePanelRequest(agent.id, "plan", plan || error || !agent.plan ? focus : undefined);
  return (
    <div ref={frame} tabIndex={-1} className="outline-none">
      {error && (
        <div className="p-4">
          <Problem error={error} onRetry={reload} />
        </div>
      )}
      {plan && <LivePlan agent={agent} plan={plan} />}
      {!agent.plan && <NoPlan agent={agent} />}
      {agent.plan && !plan && !error && <Loading label="Loading the plan" />}
    </div>
  );
}

function NoPlan({ agent }: { agent: Agent }) {
  const actions = canHavePlan(agent) && (
    <div className="flex flex-wrap justify-center gap-2">
      <Button icon={Plus} onClick={() => openSheet({ kind: "new", agentId: agent.id })}>
        Write a plan…
      </Button>
      {canBuildInParallel(agent) && (
        <Button
          icon={Workflow}
          title="Asks the agent to turn the plan in its conversation into a draft"
          onClick={() => buildInParallel(agent)}
        >
          Build in Parallel
        </Button>
      )}
    </div>
  );
  return (
    <Empty icon={Workflow} title="No plan" action={actions}>
      A plan splits work into steps that subagents carry out side by side.
      {actions && !agent.terminal && (
        <>
          {" "}
          Send <code>/multitask</code> and a task to have the agent write one.
        </>
      )}
    </Empty>
  );
}

function LivePlan({ agent, plan }: { agent: Agent; plan: Plan }) {
  const selected = useSelectedStep(agent.id);
  const step = plan.steps.find(({ id }) => id === selected);
  const { status, label, progress } = planLook(plan);
  const spend = describeSpend(agent);
  const frame = useRef<HTMLElement>(null);
  const [measureDetails, details] = useSize();
  const covered = step ? (details?.height ?? 0) : 0;
  useEffect(() => {
    frame.current?.querySelector('[data-step][aria-pressed="true"]')?.scrollIntoView({ block: "nearest" });
  }, [selected, covered]);
  const close = () => {
    focusStep(frame.current, selected);
    selectStep(agent.id, undefined);
  };
  return (
    <section
      ref={frame}
      aria-label="The plan’s steps"
      style={{ "--covered": `${covered}px` } as CSSProperties}
      onKeyDown={(event) => {
        const isOwn = event.target instanceof Node && event.currentTarget.contains(event.target); // and not a dialog's
        if (event.key !== "Escape" || !step || !isOwn) return;
        event.preventDefault();
        close();
      }}
    >
      <header className="sticky top-0 z-10 flex min-h-10 flex-wrap items-center gap-x-2 gap-y-1 border-b bg-page py-1.5 pr-2 pl-4">
        <div className="flex min-w-0 flex-auto items-center gap-2">
          <StatusIcon status={status} />
          <h2 className="flex-none font-semibold">{label}</h2>
          <p className="truncate text-small text-faint">
            <span role="status">{progress}</span>
            {spend && ` · ${spend}`}
          </p>
        </div>
        <div className="ml-auto flex gap-1">
          <PlanControls plan={plan} onRemoved={focusComposer} />
          <IconButton
            small
            icon={Maximize2}
            label="Show the plan large"
            onClick={() => openSheet({ kind: "watch", agentId: agent.id })}
          />
        </div>
      </header>
      <div className="space-y-4 px-4 py-5">
        <PlanNote plan={plan} />
        <LiveGraph plan={plan} />
      </div>
      {step && (
        <div ref={measureDetails} className="sticky bottom-0 z-10 border-y bg-raised">
          <StepDetails parent={agent} plan={plan} step={step} className="max-h-[40vh]" onClose={close} />
        </div>
      )}
    </section>
  );
}

export function PlanNote({ plan: { detail, deferChecks, state } }: { plan: Plan }) {
  const text = detail ?? (deferChecks && state !== "done" ? "The checks run once, after the last step." : undefined);
  if (!text) return null;
  return (
    <p className="text-small text-soft wrap-anywhere">
      <Message text={text} />
    </p>
  );
}
