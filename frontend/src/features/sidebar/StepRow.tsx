import { stepTitle } from "@/state/plans";
import { showPlan } from "@/state/planSelection";
import { href } from "@/state/route";
import { hasModifier } from "@/ui/keys";
import { StatusIcon } from "@/ui/StatusIcon";
import type { MouseEvent } from "react";
import type { UnstartedStep } from "./family";
import { select, selectTo } from "./inbox";
import { indented, rowGrid } from "./rowParts";

interface StepRowProps {
  unstarted: UnstartedStep;
  depth: number;
  tabIndex: number;
}

/** Stands in for a step's subagent until there is one. It leads to the step in its plan. */
export function StepRow({ unstarted: { key, parent, step }, depth, tabIndex }: StepRowProps) {
  const title = stepTitle(step);
  const failed = step.state === "failed";
  const description = failed ? "This step could not start" : "This step has not started";
  const onClick = (event: MouseEvent) => {
    event.preventDefault();
    if (event.shiftKey) selectTo(key);
    else if (!hasModifier(event)) {
      select([]);
      showPlan(parent, step.id);
    }
  };
  return (
    <a
      href={href({ screen: "agent", id: parent })}
      data-row={key}
      tabIndex={tabIndex}
      draggable={false}
      className={`${rowGrid} hover:bg-hover`}
      style={indented(depth)}
      onClick={onClick}
    >
      <StatusIcon status={failed ? "failed" : "waiting"} />
      <span dir="auto" title={`${title}\n${description}`} className="truncate text-left text-soft">
        {title}
      </span>
      <span className="sr-only">{description}</span>
    </a>
  );
}
