import { hostName } from "@/state/hostFacts";
import { stepTitle } from "@/state/plans";
import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import type { StepSpec } from "@sdk";
import type { CardPlace } from "./Graph";
import { describeOwnership } from "./wording";

interface StepCardProps extends Pick<ComponentProps<"button">, "onClick" | "onPointerUp"> {
  step: StepSpec;
  place: CardPlace;
  icon: ReactNode;
  line: string;
  /** After the line, and never cut short. */
  end?: ReactNode;
  tone?: "urgent" | "failed" | "muted";
}

const tones = { urgent: "border-needs-you/60", failed: "border-failed/60", muted: "border-dashed bg-page!" };

export function StepCard({ step, place, icon, line, end, tone, ...handlers }: StepCardProps) {
  const [title, ownership] = [stepTitle(step), describeOwnership(step)];
  return (
    <button
      type="button"
      data-step={step.id}
      tabIndex={place.tabStop ? 0 : -1}
      aria-pressed={place.selected}
      className={clsx(
        "flex size-full scroll-mt-20 scroll-mb-[calc(var(--covered,0px)+16px)] gap-2 card px-3 py-[9px] text-left hover:bg-hover",
        tone && tones[tone],
        place.selected && "border-accent! ring-1 ring-accent",
        place.linked && "ring-2 ring-accent/35",
      )}
      {...handlers}
    >
      <span className="mt-[3px] flex">{icon}</span>
      <span className="min-w-0 flex-1 space-y-0.5">
        <span className="flex items-baseline gap-2">
          <span dir="auto" title={title} className="flex-1 truncate text-left font-medium">
            {title}
          </span>
          {step.host && (
            <span
              title={`Runs on ${hostName(step.host)}`}
              className="max-w-20 flex-none truncate text-small text-faint"
            >
              @{step.host}
            </span>
          )}
        </span>
        <span title={ownership} className="block truncate font-mono text-small text-faint">
          {ownership}
        </span>
        <span className={clsx("flex gap-1 text-small", tone === "urgent" ? "text-needs-you" : "text-soft")}>
          <span title={line} className="truncate">
            {line}
          </span>
          {end && <span className="flex-none">· {end}</span>}
        </span>
      </span>
    </button>
  );
}
