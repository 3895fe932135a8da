import { count } from "@/ui/format";
import type { CICheck, ForgeReview, Publication, PullRequest } from "@sdk";

export type Tone = "idle" | "working" | "warning" | "failed" | "done" | "merged";

export interface Stage {
  name: string;
  text: string;
  tone: Tone;
}

type Standing = Omit<Stage, "name">;

/** The four things that stand between a pull request and its base. */
export function stagesOf(publication: Publication, pull: PullRequest): Stage[] {
  return [
    { name: "Branch", ...branchStanding(publication, pull) },
    { name: "CI", ...ciStanding(pull.ci) },
    { name: "Review", ...reviewStanding(pull) },
    { name: "Merge", ...mergeStanding(pull) },
  ];
}

function branchStanding({ uncommitted, unpushed, unpulled }: Publication, pull: PullRequest): Standing {
  if (pull.headDeleted) return { text: "Deleted", tone: pull.state === "open" ? "failed" : "idle" };
  if (pull.state !== "open") return { text: "Pushed", tone: "done" };
  if (unpulled > 0) return { text: `${unpulled} to pull`, tone: "warning" };
  if (unpushed > 0) return { text: `${unpushed} to push`, tone: "warning" };
  return uncommitted > 0 ? { text: `${uncommitted} to commit`, tone: "warning" } : { text: "Pushed", tone: "done" };
}

function ciStanding(checks: CICheck[]): Standing {
  const number = (state: CICheck["state"]) => checks.filter((check) => check.state === state).length;
  if (number("failed") > 0) return { text: `${number("failed")} failed`, tone: "failed" };
  if (number("pending") > 0) return { text: `${number("pending")} running`, tone: "working" };
  if (number("passed") > 0) return { text: `${number("passed")} passed`, tone: "done" };
  return { text: checks.length > 0 ? "Skipped" : "No checks", tone: "idle" };
}

/** Each reviewer's latest. A later comment leaves a verdict standing. */
function verdictsOf({ reviews }: PullRequest): ForgeReview["verdict"][] {
  const latest = new Map<string, ForgeReview["verdict"]>();
  for (const { author, verdict } of reviews) if (verdict !== "commented") latest.set(author, verdict);
  return [...latest.values()];
}

export function wantsChanges(pull: PullRequest): boolean {
  return verdictsOf(pull).includes("changes_requested");
}

function reviewStanding(pull: PullRequest): Standing {
  const { threads, draft, state } = pull;
  const unresolved = threads.filter(({ resolved }) => !resolved).length;
  if (wantsChanges(pull)) return { text: "Wants changes", tone: "warning" };
  if (verdictsOf(pull).includes("approved")) return { text: "Approved", tone: "done" };
  if (unresolved > 0) return { text: count(unresolved, "thread"), tone: state === "open" ? "warning" : "idle" };
  return { text: draft ? "Not asked" : "No verdict", tone: "idle" };
}

const mergeStandings: Record<PullRequest["mergeable"], Standing> = {
  unknown: { text: "Checking", tone: "working" },
  clean: { text: "No conflicts", tone: "done" },
  conflict: { text: "Conflicts", tone: "failed" },
  behind: { text: "Behind", tone: "warning" },
  blocked: { text: "Blocked", tone: "warning" },
};

function mergeStanding({ state, mergeable, draft }: PullRequest): Standing {
  if (state !== "open")
    return state === "merged" ? { text: "Merged", tone: "merged" } : { text: "Closed", tone: "idle" };
  return draft && mergeable !== "conflict" ? { text: "Not ready", tone: "idle" } : mergeStandings[mergeable];
}

const checkOrder: CICheck["state"][] = ["failed", "pending", "passed", "skipped"];

/** Those that need looking at come first. */
export function sortChecks(checks: CICheck[]): CICheck[] {
  return checks.toSorted((a, b) => checkOrder.indexOf(a.state) - checkOrder.indexOf(b.state));
}
