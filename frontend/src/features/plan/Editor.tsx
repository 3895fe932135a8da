import { api } from "@/state/connection";
import { showPanel } from "@/state/panels";
import { stepTitle } from "@/state/plans";
import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { Message } from "@/ui/Message";
import { Problem } from "@/ui/Problem";
import { Segments } from "@/ui/Segments";
import { LevelIcon } from "@/ui/StatusIcon";
import type { Agent, Plan, PlanProblem, PlanSpec, StepSpec } from "@sdk";
import { Plus, Undo2 } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { addStep, changeStep, mostSteps, nameAfterTitle, removeStep, specOf, tidy, toggleLink } from "./draft";
import { EditorGraph, startedStep } from "./EditorGraph";
import { setEdits, useEdits } from "./edits";
import { focusStep } from "./Graph";
import { closeSheet } from "./opened";
import { Sheet } from "./Sheet";
import { PathsField, StepForm } from "./StepForm";
import { usePlanCall } from "./usePlanCall";
import { useProblems } from "./useProblems";

interface EditorProps {
  agent: Agent;
  /** Absent for a new one. */
  plan: Plan | undefined;
  firstSelected: string | undefined;
}

const [blank] = addStep({ steps: [] });

/** Edits a draft, or the steps of a plan that have not started. */
export function Editor({ agent, plan, firstSelected }: EditorProps) {
  const kept = useEdits(agent.id);
  // A new plan made from the edits to the one before would run its finished steps again.
  const edits = !plan && agent.plan && kept?.revision !== undefined ? undefined : kept;
  const spec = edits?.spec ?? (plan ? specOf(plan) : blank);
  // A new plan takes no revision. Edits to one that has since been replaced are refused.
  const revision = plan && (edits ? edits.revision : plan.revision);
  const outdated = plan !== undefined && revision !== plan.revision;
  const firstOpen = spec.steps.find(({ id }) => !startedStep(plan, id))?.id;
  const [selected, setSelected] = useState(firstSelected ?? firstOpen);
  const [linking, setLinking] = useState<string>();
  const [beforeRemoval, setBeforeRemoval] = useState<{ spec: PlanSpec; id: string }>();
  const frame = useRef<HTMLDivElement>(null);
  const { problems, current, failed } = useProblems(agent.id, { plan: tidy(spec), revision: plan?.revision });
  const { call, busy, error } = usePlanCall(agent.id, () => {
    closeSheet();
    setEdits(agent.id, undefined);
    showPanel(agent.id, "plan", { action: "focus" });
  });

  const step = spec.steps.find(({ id }) => id === selected);
  const isDraft = !plan || plan.state === "draft";
  const edit = (next: PlanSpec) => {
    setEdits(agent.id, { spec: next, revision });
    setBeforeRemoval(undefined);
  };
  const editAndSelect = ([next, id]: [PlanSpec, string | undefined]) => {
    edit(next);
    setSelected(id);
  };
  const change = (id: string, fields: Partial<StepSpec>) => {
    const changed = changeStep(spec, id, fields);
    const isNew = !plan?.steps.some((saved) => saved.id === id);
    editAndSelect(isNew && fields.title !== undefined ? nameAfterTitle(changed, id) : [changed, id]);
  };
  const focusTitle = () => frame.current?.querySelector<HTMLElement>('[name="title"]')?.focus();
  const add = (after?: string) => {
    flushSync(() => editAndSelect(addStep(spec, after)));
    frame.current?.querySelector('[data-step][aria-pressed="true"]')?.scrollIntoView({ block: "nearest" });
    focusTitle();
  };
  const remove = (id: string) => {
    flushSync(() => editAndSelect([removeStep(spec, id), undefined]));
    flushSync(() => setBeforeRemoval({ spec, id }));
    frame.current?.querySelector<HTMLElement>("[data-undo]")?.focus();
  };
  const show = (id: string | undefined) => {
    flushSync(() => setSelected(id));
    if (id !== undefined) focusStep(frame.current, id);
  };
  const save = (start: boolean) =>
    call(() => api().savePlan(agent.id, { plan: tidy(spec), revision: plan?.revision, start }));
  const blocked = outdated || (current && problems.length > 0);
  const full = spec.steps.length >= mostSteps;
  const linkingStep = spec.steps.find(({ id }) => id === linking);

  return (
    <Sheet
      ref={frame}
      title={plan ? "Edit the plan" : "New plan"}
      description={`${agent.title} · ${count(spec.steps.length, "step")}`}
      onOpen={() => (edits || plan ? focusStep(frame.current) : focusTitle())}
      onEscape={linking === undefined ? undefined : () => setLinking(undefined)}
      buttons={
        <>
          {beforeRemoval && (
            <Button
              data-undo
              look="quiet"
              icon={Undo2}
              onClick={() => editAndSelect([beforeRemoval.spec, beforeRemoval.id])}
            >
              Put the step back
            </Button>
          )}
          <Button icon={Plus} disabled={full || !step} onClick={() => add(step?.id)}>
            Add a step after this
          </Button>
          <Button
            icon={Plus}
            disabled={full}
            title={full ? `A plan has at most ${mostSteps} steps` : undefined}
            onClick={() => add()}
          >
            Add a step
          </Button>
        </>
      }
      side={
        <div className="space-y-3 overflow-y-auto p-4">
          <Segments
            label="What to edit"
            value={step ? "step" : "plan"}
            segments={[
              { value: "step", label: "This step" },
              { value: "plan", label: "Whole plan" },
            ]}
            onChange={(part) => setSelected(part === "step" ? (firstOpen ?? spec.steps[0]?.id) : undefined)}
          />
          {step && startedStep(plan, step.id) && (
            <p className="text-soft wrap-anywhere">
              “{stepTitle(step)}” {startedStep(plan, step.id)?.state === "skipped" ? "was skipped" : "has started"}, so
              it can no longer be changed.
            </p>
          )}
          {step && !startedStep(plan, step.id) && (
            <StepForm
              parent={agent}
              spec={spec}
              step={step}
              onChange={(fields) => change(step.id, fields)}
              onToggleLink={(from) => edit(toggleLink(spec, from, step.id))}
              onRemove={() => remove(step.id)}
            />
          )}
          {!step && <PlanForm parent={agent} spec={spec} onChange={edit} />}
        </div>
      }
      footer={
        <div className="space-y-2 border-t px-4 py-3">
          <Problem error={error} />
          {outdated && (
            <Problem
              error={new Error("The plan was changed after you began these edits.")}
              action={
                <Button small onClick={() => setEdits(agent.id, { spec, revision: plan.revision })}>
                  Keep my version
                </Button>
              }
            />
          )}
          <div className="flex flex-wrap items-end justify-end gap-2">
            <Verdict problems={problems} current={current} failed={failed} onShow={show} />
            <Button
              onClick={() => {
                closeSheet();
                if (edits) setEdits(agent.id, undefined);
              }}
            >
              {edits ? "Discard edits" : "Cancel"}
            </Button>
            <Button look={isDraft ? "plain" : "primary"} disabled={blocked} busy={busy} onClick={() => save(false)}>
              {isDraft ? "Save draft" : "Save"}
            </Button>
            {isDraft && (
              <Button look="primary" disabled={blocked} busy={busy} onClick={() => save(true)}>
                Start plan
              </Button>
            )}
          </div>
        </div>
      }
    >
      <p role="status" className="sticky -top-3 z-10 mx-auto -mt-3 h-7 max-w-full flex-none">
        {linkingStep && (
          <span className="block truncate card px-3 py-1 text-small shadow-float">
            Choose the step that follows “{stepTitle(linkingStep)}”. One that already does is parted from it. Esc
            cancels.
          </span>
        )}
      </p>
      <div className="my-auto pt-2 pb-6">
        <EditorGraph
          spec={spec}
          plan={plan}
          problems={problems}
          selected={selected}
          linking={linking}
          onSelect={(id) => {
            setSelected(id);
            setLinking(undefined);
          }}
          onLinking={setLinking}
          onLink={(from, to) => {
            editAndSelect([toggleLink(spec, from, to), to]);
            setLinking(undefined);
          }}
        />
      </div>
    </Sheet>
  );
}

function PlanForm({ parent, spec, onChange }: { parent: Agent; spec: PlanSpec; onChange: (spec: PlanSpec) => void }) {
  return (
    <>
      <PathsField
        label="Paths that any step may change"
        parent={parent}
        example="go.sum"
        paths={spec.shared}
        onChange={(shared) => onChange({ ...spec, shared })}
      />
      <LabelledCheckbox
        label="Run the checks only at the end"
        detail="For when one step breaks callers that later steps mend."
        checked={spec.deferChecks ?? false}
        onChange={(deferChecks) => onChange({ ...spec, deferChecks })}
      />
    </>
  );
}

interface VerdictProps {
  problems: PlanProblem[];
  current: boolean;
  failed: boolean;
  onShow: (step: string | undefined) => void;
}

/** Each problem leads to the last step that it names, which is the likeliest to be the new one. */
function Verdict({ problems, current, failed, onShow }: VerdictProps) {
  return (
    <div aria-live="polite" className="max-h-20 min-w-60 flex-1 self-center overflow-y-auto text-small">
      {problems.length === 0 ? (
        <p className="flex items-center gap-1.5 text-soft">
          <LevelIcon level={current ? "done" : "info"} />
          {current ? "No problems found." : failed ? "It could not be checked. Saving checks it again." : "Checking…"}
        </p>
      ) : (
        <ul aria-label="Problems">
          {problems.map(({ steps, message }, index) => (
            <li key={index}>
              <button
                type="button"
                className="flex min-h-6 gap-1.5 rounded py-[3px] text-left wrap-anywhere hover:underline"
                onClick={() => onShow(steps.at(-1))}
              >
                <LevelIcon level="warning" className="mt-0.5" />
                <span>
                  <Message text={message} />
                </span>
              </button>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
