import { hostName, isUnreachable } from "@/state/hostFacts";
import { planProgress, stepTitle } from "@/state/plans";
import { count, formatCost, listed } from "@/ui/format";
import { describeCost } from "@/ui/usage";
import type { Agent, Plan, PlanProblem, Status, Step, StepSpec } from "@sdk";

export function titlesOf(steps: readonly StepSpec[], ids: readonly string[] = []): string[] {
  return steps.filter(({ id }) => ids.includes(id)).map(stepTitle);
}

export function describeOwnership({ readOnly, owns = [] }: StepSpec): string {
  const patterns = owns.filter((pattern) => pattern.trim());
  if (readOnly) return "read only";
  return patterns.length > 0 ? `owns ${patterns.join(", ")}` : "owns any free path";
}

export const isFinished = ({ state }: Step) => state === "merged" || state === "skipped";
export const needsAnswer = ({ state }: Step) => state === "held" || state === "failed";

export const isEditable = (step: Step) => step.state === "waiting" || needsAnswer(step);

function few(titles: string[]): string {
  return titles.length > 2 ? count(titles.length, "step") : listed(titles);
}

/** When a step that has not run would start. */
export function describeOrder(step: StepSpec, steps: readonly StepSpec[]): string {
  const before = titlesOf(steps, step.after);
  const order = before.length > 0 ? `After ${few(before)}` : "Starts at once";
  return [order, step.harness, step.approval && "needs approval"].filter(Boolean).join(" · ");
}

/** What a card has room to say of its step's first problem. */
export function describeProblem(id: string, problems: PlanProblem[], steps: readonly StepSpec[]): string | undefined {
  const problem = problems.find((each) => each.steps.includes(id));
  const others = titlesOf(
    steps,
    problem?.steps.filter((other) => other !== id),
  );
  return others.length > 0 ? `At odds with ${few(others)}` : problem?.message.replace(`Step "${id}"`, "It");
}

export interface StepLook {
  status: Status;
  line: string;
}

const holds = {
  ownership: "Changed a path that it does not own",
  approval: "Waits for your approval",
  conflict: "Conflicts with merged work",
  checks: "Its checks have not passed",
};

const repairs = {
  ownership: "Taking back a change",
  approval: "Reworking its result",
  conflict: "Resolving a conflict",
  checks: "Fixing failed checks",
};

/** What a step's card says of it. While it works, that is what its subagent is doing. */
export function stepLook(step: Step, plan: Plan, subagent?: Agent): StepLook {
  const files = step.files > 0 ? count(step.files, "file") : "No changes";
  switch (step.state) {
    case "waiting":
      return { status: "waiting", line: describeWait(step, plan) };
    case "working":
      return workingLook(step, plan, subagent);
    case "checking":
      if (subagent && isUnreachable(subagent)) return { status: "waiting", line: `Cannot reach ${subagent.host}` };
      return { status: "working", line: `${files} · running the checks` };
    case "merging":
      return { status: "working", line: `${files} · merging` };
    case "held":
      return { status: "needs_you", line: step.hold ? holds[step.hold] : "Needs you" };
    case "failed":
      return { status: "failed", line: step.hold ? holds[step.hold] : (step.detail ?? "Failed") };
    case "skipped":
      return { status: "stopped", line: "Skipped" };
    case "merged": {
      const parts = [files, step.checked && "checks pass", step.files > 0 ? "merged" : "done"];
      return { status: "done", line: parts.filter(Boolean).join(" · ") };
    }
  }
}

function describeWait(step: Step, { state, steps }: Plan): string {
  if (state === "draft") return describeOrder(step, steps);
  if (state === "stopped" && step.agent) return "Stopped";
  const awaited = steps.filter((other) => step.after?.includes(other.id) && !isFinished(other));
  const stuck = awaited.filter(needsAnswer);
  if (stuck.length > 0) return `Held back by ${few(stuck.map(stepTitle))}`;
  if (awaited.length > 0) return `Waits for ${few(awaited.map(stepTitle))}`;
  return state === "stopped" ? "Not started" : (step.detail ?? "Ready to start");
}

function workingLook({ hold }: Step, plan: Plan, subagent: Agent | undefined): StepLook {
  if (plan.state === "stopped") return { status: "stopped", line: "Stopped" };
  if (!subagent) return { status: "starting", line: "Starting" };
  const { status, pause, activity, error } = subagent;
  if (subagent.moving) return { status: "working", line: `Moving to ${hostName(subagent.moving.to)}` };
  if (isUnreachable(subagent)) return { status: "waiting", line: `Cannot reach ${subagent.host}` };
  if (pause) return { status: "interrupted", line: "Paused" };
  if (status === "needs_you") return { status, line: activity || (error?.message ?? "Needs you") };
  if (status === "interrupted") return { status, line: "Interrupted" };
  const doing = hold ? repairs[hold] : activity;
  return status === "waiting" ? { status, line: doing || "Waiting" } : { status: "working", line: doing || "Working" };
}

const planLooks: Record<Plan["state"], { status: Status; label: string }> = {
  draft: { status: "waiting", label: "Draft plan" },
  running: { status: "working", label: "Plan" },
  checking: { status: "working", label: "Checking the result" },
  done: { status: "done", label: "Plan finished" },
  held: { status: "needs_you", label: "The plan needs you" },
  failed: { status: "failed", label: "The plan failed" },
  stopped: { status: "stopped", label: "Plan stopped" },
};

export function planLook({ state, steps }: Plan): { status: Status; label: string; progress: string } {
  const skipped = steps.filter((step) => step.state === "skipped").length;
  const summary = { steps: steps.length, finished: steps.filter(isFinished).length, skipped };
  const progress = state === "draft" ? count(steps.length, "step") : planProgress(summary);
  return { ...planLooks[state], progress };
}

/** What the parent and all under it have cost, against their one budget. Nothing, until a cost is reported. */
export function describeSpend({ usage, subagentUsage, budget }: Agent): string | undefined {
  const parts = subagentUsage ? [usage, subagentUsage] : [usage];
  if (parts.every(({ costUsd }) => costUsd === undefined)) return undefined;
  const sum = (part: "costUsd" | "unpricedTokens" | "unpricedSeconds") =>
    parts.reduce((all, each) => all + (each[part] ?? 0), 0);
  const cost = describeCost({
    ...usage,
    costUsd: sum("costUsd"),
    unpricedTokens: sum("unpricedTokens"),
    unpricedSeconds: sum("unpricedSeconds"),
  });
  return budget.usd ? `${cost} of ${formatCost(budget.usd)}` : cost;
}

/** What starting it would do now, if it can be started. */
export function startLabel({ state, steps }: Plan): string | undefined {
  if (state === "draft") return "Start plan";
  if (state === "stopped") return "Carry on";
  return state === "failed" && steps.every(isFinished) ? "Check again" : undefined;
}
