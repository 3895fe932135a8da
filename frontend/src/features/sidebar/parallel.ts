import { isBusy, isInTurn, isUnderWay, needsRepair, needsYou } from "@/state/agentFacts";
import { checksLine, verdictOf, type Verdict } from "@/state/checks";
import { isInLandingQueue } from "@/state/landing";
import { planProgress } from "@/state/plans";
import { count } from "@/ui/format";
import type { Agent, Status } from "@sdk";

/** What a row says of an agent's landing, plan or checks. */
export interface Remark {
  text: string;
  tone: "plain" | "warning" | "failed";
  /** It takes the whole line, in place of what the agent is doing. */
  alone?: boolean;
}

export function describeParallel(agent: Agent): Remark | undefined {
  if (agent.snoozedUntil || agent.discarded || agent.pause || agent.stall || needsRepair(agent)) return undefined;
  // What it is doing, or why it failed, needs the room.
  const checks = isUnderWay(agent) || agent.status === "failed" ? undefined : describeChecks(agent);
  return describeLanding(agent) ?? describePlan(agent) ?? checks;
}

function describeLanding(agent: Agent): Remark | undefined {
  const { landing } = agent;
  if (!landing?.detail || (needsYou(agent) && !isInLandingQueue(agent))) return undefined;
  if (landing.state === "sent_back") {
    // Once it has had its turn to mend that, its checks say more, if they are of its present files.
    const unchecked = ["none", "stale"].includes(verdictOf(agent.checks));
    return isInTurn(agent) || unchecked ? { text: landing.detail, tone: "warning", alone: true } : undefined;
  }
  return { text: landing.detail, tone: landing.state === "refused" ? "warning" : "plain", alone: true };
}

function describePlan(agent: Agent): Remark | undefined {
  const { plan, status } = agent;
  if (!plan || plan.state === "done" || needsYou(agent) || (isInTurn(agent) && status !== "waiting")) return undefined;
  const progress = planProgress(plan);
  const texts: Partial<Record<typeof plan.state, string>> = {
    draft: `Draft plan · ${count(plan.steps, "step")}`,
    checking: "Plan · checking the result",
    stopped: `Plan stopped · ${progress}`,
  };
  return { text: texts[plan.state] ?? `Plan · ${progress}`, tone: "plain", alone: true };
}

const checkTones: Partial<Record<Verdict, Remark["tone"]>> = { failed: "failed", unapproved: "warning" };

export function describeChecks({ checks }: Agent): Remark | undefined {
  const text = checksLine(checks);
  return text ? { text, tone: checkTones[verdictOf(checks)] ?? "plain" } : undefined;
}

/** For example, "Best of 3 · 2 pass checks". */
export function describeContest(candidates: Agent[]): string {
  const name = `Best of ${candidates[0]?.candidate?.of ?? candidates.length}`;
  const present = candidates.filter(({ discarded }) => !discarded);
  const tally = (test: (agent: Agent) => unknown) => present.filter(test).length;
  const say = (standing: string) => `${name} · ${standing}`;
  const asking = tally((agent) => needsYou(agent) && agent.status !== "failed");
  const judged = (verdict: Verdict) => tally(({ checks }) => verdictOf(checks) === verdict);
  const passing = judged("passed");
  const failed = tally(({ status }) => status === "failed");
  if (present.length === 0) return say("discarded");
  if (asking > 0) return say(count(asking, "needs you", "need you"));
  if (present.some(isBusy)) return say(`${tally(isBusy)} working`);
  if (tally(({ pause }) => pause) > 0) return say("paused");
  if (judged("pending") > 0) return say("checking");
  if (passing > 0) return say(count(passing, "passes checks", "pass checks"));
  if (failed > 0) return say(`${failed} failed`);
  return say(judged("failed") > 0 ? "none pass checks" : "ready to pick");
}

const byProgress: Status[] = ["needs_you", "interrupted", "working", "starting", "waiting", "done", "failed"];

/** One candidate that finished is enough to choose from. */
export function statusOfContest(candidates: Agent[]): Status {
  return byProgress.find((status) => candidates.some((agent) => agent.status === status)) ?? "stopped";
}
