import { isBusy, isInTurn, isUnderWay, needsRepair, needsYou } from "@/state/agentFacts";
import { isInLandingQueue } from "@/state/landing";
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
  return describeLanding(agent) ?? describePlan(agent) ?? (isUnderWay(agent) ? undefined : describeChecks(agent));
}

function describeLanding(agent: Agent): Remark | undefined {
  const { landing } = agent;
  if (!landing?.detail || (needsYou(agent) && !isInLandingQueue(agent))) return undefined;
  if (landing.state === "sent_back") {
    // Once it has had its turn to mend that, its checks say more.
    return isInTurn(agent) || !agent.checks ? { text: landing.detail, tone: "warning", alone: true } : undefined;
  }
  return { text: landing.detail, tone: landing.state === "refused" ? "warning" : "plain", alone: true };
}

function describePlan(agent: Agent): Remark | undefined {
  const { plan, status } = agent;
  if (!plan || plan.state === "done" || needsYou(agent) || (isInTurn(agent) && status !== "waiting")) return undefined;
  const progress = `${plan.finished} of ${count(plan.steps, "step")} done`;
  const texts: Partial<Record<typeof plan.state, string>> = {
    draft: `Draft plan · ${count(plan.steps, "step")}`,
    checking: "Plan · checking the result",
    stopped: `Plan stopped · ${progress}`,
  };
  return { text: texts[plan.state] ?? `Plan · ${progress}`, tone: "plain", alone: true };
}

export function describeChecks({ checks = [] }: Agent): Remark | undefined {
  if (checks.length === 0) return undefined;
  const inState = (...states: string[]) => checks.filter(({ state }) => states.includes(state));
  if (inState("queued", "running").length > 0) return { text: "checking", tone: "plain" };
  if (inState("failed", "timed_out").some(({ stale }) => !stale)) return { text: "checks fail", tone: "failed" };
  if (inState("unapproved").length > 0) return { text: "checks not approved", tone: "warning" };
  if (inState("stopped").length > 0) return { text: "checks stopped", tone: "plain" };
  return { text: checks.every(({ passed }) => passed) ? "checks pass" : "checks stale", tone: "plain" };
}

/** For example, "Best of 3 · 2 pass checks". */
export function describeContest(candidates: Agent[]): string {
  const name = `Best of ${candidates[0]?.candidate?.of ?? candidates.length}`;
  const present = candidates.filter(({ discarded }) => !discarded);
  const tally = (test: (agent: Agent) => unknown) => present.filter(test).length;
  const say = (standing: string) => `${name} · ${standing}`;
  const asking = tally((agent) => needsYou(agent) && agent.status !== "failed");
  const passing = tally(({ checks }) => checks?.length && checks.every(({ passed }) => passed));
  const failed = tally(({ status }) => status === "failed");
  if (present.length === 0) return say("discarded");
  if (asking > 0) return say(count(asking, "needs you", "need you"));
  if (present.some(isBusy)) return say(`${tally(isBusy)} working`);
  if (tally(({ pause }) => pause) > 0) return say("paused");
  if (tally((agent) => describeChecks(agent)?.text === "checking") > 0) return say("checking");
  if (passing > 0) return say(count(passing, "passes checks", "pass checks"));
  if (failed > 0) return say(`${failed} failed`);
  return say(tally((agent) => describeChecks(agent)?.tone === "failed") > 0 ? "none pass checks" : "ready to pick");
}

const byProgress: Status[] = ["needs_you", "interrupted", "working", "starting", "waiting", "done", "failed"];

/** One candidate that finished is enough to choose from. */
export function statusOfContest(candidates: Agent[]): Status {
  return byProgress.find((status) => candidates.some((agent) => agent.status === status)) ?? "stopped";
}

/** The task's title, without what tells its candidates apart. */
export function titleOfContest(candidates: Agent[]): string {
  const [first = "", ...others] = candidates.map(({ title }) => title);
  return others.includes(first) ? first : first.replace(/ (\([^()]*\)|· [^·]*)$/, "");
}
