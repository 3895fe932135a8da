import { useAgent } from "@/state/agents";
import { hostName } from "@/state/hostFacts";
import { showPanel } from "@/state/panels";
import { stepTitle } from "@/state/plans";
import { selectStep } from "@/state/planSelection";
import { useHarness } from "@/state/queries";
import { navigate } from "@/state/route";
import { Button, IconButton } from "@/ui/Button";
import { Message } from "@/ui/Message";
import { StatusIcon } from "@/ui/StatusIcon";
import { describeCost } from "@/ui/usage";
import type { Agent, Plan, Step } from "@sdk";
import { FileDiff, ListChecks, MessageSquare, Pencil, X } from "lucide-react";
import { useRef, type ReactNode } from "react";
import { openSheet } from "./opened";
import { StepActions } from "./StepActions";
import { isEditable, stepLook } from "./wording";

interface StepDetailsProps {
  parent: Agent;
  plan: Plan;
  step: Step;
  className: string;
  onClose: () => void;
}

const mostLinks = 8;

/** All that is known of one step, and what can be done about it. */
export function StepDetails({ parent, plan, step, className, onClose }: StepDetailsProps) {
  const { id, prompt, detail, owns = [], allowed = [], after = [] } = step;
  const subagent = useAgent(step.agent);
  const harnessName = subagent?.harness ?? step.harness ?? parent.harness;
  const harness = useHarness(harnessName)?.label ?? harnessName;
  const { status, line } = stepLook(step, plan, subagent);
  const heading = useRef<HTMLHeadingElement>(null);
  const focusHeading = () => heading.current?.focus();
  const links = (steps: Step[]) => [
    ...steps.slice(0, mostLinks).map((other) => (
      <button
        key={other.id}
        type="button"
        className="mr-2.5 max-w-full truncate align-top link"
        onClick={() => {
          selectStep(plan.agent, other.id);
          focusHeading();
        }}
      >
        {stepTitle(other)}
      </button>
    )),
    steps.length > mostLinks && `and ${steps.length - mostLinks} more`,
  ];
  const before = plan.steps.filter((other) => after.includes(other.id));
  const next = plan.steps.filter((other) => other.after?.includes(id));
  return (
    <section aria-label="Step details" className={`space-y-2.5 overflow-y-auto px-4 pt-2.5 pb-4 ${className}`}>
      <div className="flex items-center gap-2">
        <StatusIcon status={status} />
        <h3 ref={heading} tabIndex={-1} dir="auto" className="truncate font-semibold outline-none">
          {stepTitle(step)}
        </h3>
        <code className="min-w-0 flex-1 truncate text-small text-faint">{id}</code>
        <IconButton small icon={X} label="Close the details" className="-mr-1.5" onClick={onClose} />
      </div>
      <p role="status" className="-mt-2 text-soft wrap-anywhere">
        <Message text={detail ?? line} />
      </p>
      <StepActions key={id} plan={plan} step={step} onAnswered={focusHeading} />
      <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-4 gap-y-1 text-small">
        <Fact name="Task">
          <p dir="auto" className="text-left whitespace-pre-wrap">
            {prompt}
          </p>
        </Fact>
        <Fact name="Owns">
          {step.readOnly ? (
            "Nothing: it is read only"
          ) : owns.length > 0 ? (
            <code>{owns.join(", ")}</code>
          ) : (
            "Any path that no step beside it owns"
          )}
        </Fact>
        {allowed.length > 0 && (
          <Fact name="You allowed">
            <code>{allowed.join(", ")}</code>
          </Fact>
        )}
        {!step.readOnly && Boolean(plan.shared?.length) && (
          <Fact name="Shares">
            <code>{plan.shared?.join(", ")}</code>
          </Fact>
        )}
        {before.length > 0 && <Fact name="Follows">{links(before)}</Fact>}
        {next.length > 0 && <Fact name="Leads to">{links(next)}</Fact>}
        <Fact name="Harness">{[harness, subagent?.model || step.model].filter(Boolean).join(" · ")}</Fact>
        {step.host && <Fact name="Runs on">{hostName(step.host)}</Fact>}
        {subagent && <Fact name="Cost">{describeCost(subagent.usage)}</Fact>}
        {step.approval && <Fact name="Merges">Only with your approval</Fact>}
      </dl>
      <div className="-ml-2 flex flex-wrap gap-0.5 empty:hidden">
        {subagent && (
          <>
            <Button
              small
              look="quiet"
              icon={MessageSquare}
              onClick={() => navigate({ screen: "agent", id: subagent.id })}
            >
              Open its subagent
            </Button>
            <Button small look="quiet" icon={FileDiff} onClick={() => showPanel(subagent.id, "changes")}>
              Changes
            </Button>
            <Button small look="quiet" icon={ListChecks} onClick={() => showPanel(subagent.id, "checks")}>
              Checks and evidence
            </Button>
          </>
        )}
        {isEditable(step) && (
          <Button
            small
            look="quiet"
            icon={Pencil}
            onClick={() => openSheet({ kind: "edit", agentId: plan.agent, step: id })}
          >
            Edit this step
          </Button>
        )}
      </div>
    </section>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <>
      <dt className="text-faint">{name}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </>
  );
}
