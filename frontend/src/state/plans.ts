import type { Agent, PlanSummary, StepSpec } from "@sdk";
import { count } from "@/ui/format";

const deepestSubagent = 2;

/** Whether a new plan may take its place. */
export function isOver({ state }: Pick<PlanSummary, "state">): boolean {
  return state === "done" || state === "stopped";
}

export function planProgress({ steps, finished, skipped = 0 }: Omit<PlanSummary, "state">): string {
  return `${finished - skipped} of ${count(steps, "step")} done${skipped > 0 ? `, ${skipped} skipped` : ""}`;
}

/** Whether it has started, and is neither done nor stopped. */
export function isPlanUnderWay({ state }: Pick<PlanSummary, "state">): boolean {
  return state !== "draft" && !isOver({ state });
}

export function stepTitle({ id, title, prompt }: StepSpec): string {
  return title?.trim() || (/\S.{0,79}/u.exec(prompt)?.[0] ?? id);
}

/** Whether it can be given a new plan now. */
export function canHavePlan({ plan, archived, discarded, subagent }: Agent): boolean {
  return !archived && !discarded && (subagent?.depth ?? 0) < deepestSubagent && (!plan || isOver(plan));
}

/** The agent's answer may also take the place of a draft. */
export function canBuildInParallel(agent: Agent): boolean {
  return !agent.terminal && canHavePlan(agent.plan?.state === "draft" ? { ...agent, plan: undefined } : agent);
}
