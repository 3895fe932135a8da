import { stepTitle } from "@/state/plans";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Plan, PlanProblem, PlanSpec, StepSpec } from "@sdk";
import clsx from "clsx";
import { Circle, Link2, TriangleAlert } from "lucide-react";
import { useMemo } from "react";
import { Graph, type CardPlace } from "./Graph";
import { dependantsOf } from "./stages";
import { StepCard } from "./StepCard";
import { describeOrder, describeProblem, isEditable, stepLook } from "./wording";

interface EditorGraphProps {
  spec: PlanSpec;
  /** As it is saved, for the steps that have started. */
  plan: Plan | undefined;
  problems: PlanProblem[];
  selected: string | undefined;
  /** The step from which a line is being drawn. */
  linking: string | undefined;
  onSelect: (id: string) => void;
  onLinking: (from: string | undefined) => void;
  onLink: (from: string, to: string) => void;
}

/** The step as it is saved, if it is too far on to be changed. */
export function startedStep(plan: Plan | undefined, id: string | undefined) {
  return plan?.steps.find((step) => step.id === id && !isEditable(step));
}

export function EditorGraph({
  spec,
  plan,
  problems,
  selected,
  linking,
  onSelect,
  onLinking,
  onLink,
}: EditorGraphProps) {
  // To follow the step that the line starts from would put these in a cycle.
  const earlier = useMemo(
    () =>
      new Set(spec.steps.filter(({ id }) => linking && dependantsOf(spec.steps, id).has(linking)).map(({ id }) => id)),
    [spec.steps, linking],
  );
  const card = (step: StepSpec, place: CardPlace) => {
    const { id } = step;
    const started = startedStep(plan, id);
    const look = plan && started && stepLook(started, plan);
    const problem = describeProblem(id, problems, spec.steps);
    const takesLine = linking !== undefined && linking !== id && !started && !earlier.has(id);
    const icon = look ? <StatusIcon status={look.status} /> : <Circle className="text-faint" />;
    const outOfReach = linking !== undefined && linking !== id && !takesLine;
    return (
      <div className={clsx("size-full", outOfReach && "opacity-50")} aria-disabled={outOfReach || undefined}>
        <StepCard
          step={step}
          place={place}
          icon={problem ? <TriangleAlert role="img" aria-label="Problem" className="text-needs-you" /> : icon}
          line={problem ?? (started?.state === "working" ? "Started" : look?.line) ?? describeOrder(step, spec.steps)}
          tone={problem ? "urgent" : started && "muted"}
          // A drag ends with no click, and a key gives no pointer event.
          onPointerUp={() => takesLine && onLink(linking, id)}
          onClick={() => (takesLine ? onLink(linking, id) : !outOfReach && onSelect(id))}
        />
        {spec.steps.length > 1 && (
          <button
            type="button"
            tabIndex={place.tabStop ? 0 : -1}
            aria-label={`Choose a step to follow “${stepTitle(step)}”`}
            aria-pressed={linking === id}
            title="Drag to the step that should follow this one, or press and then choose it"
            className={clsx(
              "absolute z-[1] grid size-6 cursor-crosshair! touch-none place-items-center rounded-full border border-line-strong bg-raised text-soft hover:border-accent hover:text-accent aria-pressed:border-accent aria-pressed:bg-accent aria-pressed:text-on-accent",
              place.flow === "down" ? "-bottom-3 left-1/2 -ml-3" : "top-1/2 -right-3 -mt-3",
              !place.selected &&
                linking !== id &&
                "opacity-0 group-focus-within/step:opacity-100 group-hover/step:opacity-100",
            )}
            onPointerDown={() => onLinking(linking === id ? undefined : id)}
            onClick={({ detail }) => detail === 0 && onLinking(linking === id ? undefined : id)}
          >
            <Link2 className="size-3" />
          </button>
        )}
      </div>
    );
  };
  return (
    <Graph steps={spec.steps} selected={linking ?? selected}>
      {card}
    </Graph>
  );
}
