import { count, formatDuration } from "@/ui/format";
import type { AgentChecks, Check, Status } from "@sdk";

export type Verdict = AgentChecks["verdict"];

export function isPending({ state }: Check): boolean {
  return state === "queued" || state === "running";
}

/** On whichever files it ran. */
export function hasFailed({ state }: Check): boolean {
  return state === "failed" || state === "timed_out";
}

/** As the daemon sums them up. */
export function verdictOf(checks: readonly Check[] = []): Verdict {
  if (checks.length === 0) return "none";
  if (checks.some(isPending)) return "pending";
  if (checks.some((check) => hasFailed(check) && !check.stale)) return "failed";
  if (checks.some(({ state }) => state === "unapproved")) return "unapproved";
  if (checks.some(({ state }) => state === "stopped")) return "stopped";
  return checks.some(({ stale }) => stale) ? "stale" : "passed";
}

/** "Pass, 14s", "Fail, exit 1". */
export function checkOutcome({ id, state, stale, exitCode, durationMs = 0 }: Check): string {
  const outcomes = {
    unapproved: "Not approved",
    queued: "Queued",
    running: "Running",
    passed: stale ? "Stale, had passed" : `Pass, ${formatDuration(durationMs)}`,
    failed: stale ? "Stale, had failed" : exitCode === undefined ? "Fail" : `Fail, exit ${exitCode}`,
    timed_out: stale ? "Stale, had timed out" : `Timed out, ${formatDuration(durationMs)}`,
    stopped: id ? "Stopped" : "Not run",
  };
  return outcomes[state];
}

/** The status whose icon stands for a check. */
export function checkStatus({ state }: Check): Status {
  const statuses = {
    unapproved: "needs_you",
    queued: "waiting",
    running: "working",
    passed: "done",
    failed: "failed",
    timed_out: "failed",
    stopped: "stopped",
  } as const;
  return statuses[state];
}

/** A few words for a row, such as "checks pass". There are none without checks. */
export function checksLine(checks: readonly Check[] = []): string | undefined {
  const failed = checks.filter((check) => hasFailed(check) && !check.stale);
  const lines = {
    none: undefined,
    pending: checks.some(({ state }) => state === "running") ? "checks running" : "checks queued",
    failed: failed.length === 1 ? `${failed[0]?.name} failed` : `${count(failed.length, "check")} failed`,
    unapproved: "checks need approval",
    stopped: "checks not run",
    stale: "checks stale",
    passed: "checks pass",
  };
  return lines[verdictOf(checks)];
}
