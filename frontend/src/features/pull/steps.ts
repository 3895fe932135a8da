import { isBusy } from "@/state/agentFacts";
import type { Agent, Publication } from "@sdk";
import {
  Archive,
  ArrowDownToLine,
  ArrowUpFromLine,
  Eye,
  GitMerge,
  GitPullRequestCreate,
  KeyRound,
  MessageSquareReply,
  RefreshCw,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import type { Tone } from "./stages";

export type Step = Publication["next"];

/** A step, or the opening of one root's pull request where several are due. */
export type Action = Step | "open_one";

interface Wording {
  /** How things stand. The daemon's own line follows it. */
  heading: string;
  tone: Tone;
  /** The button's name, and what it says while it works. */
  label: string;
  doing: string;
  icon: LucideIcon;
}

function step(heading: string, tone: Tone, label: string, doing: string, icon: LucideIcon): Wording {
  return { heading, tone, label, doing, icon };
}

export const steps: Record<Step, Wording> = {
  nothing: step("Nothing to publish", "idle", "Check again", "Checking…", RefreshCw),
  sign_in: step("Not signed in", "warning", "Sign in", "Sign in", KeyRound),
  open: step("Ready to open", "done", "Open pull request", "Opening…", GitPullRequestCreate),
  push: step("Work to push", "working", "Push", "Pushing…", ArrowUpFromLine),
  pull: step("Others have pushed", "warning", "Pull", "Pulling…", ArrowDownToLine),
  resolve_conflict: step("Conflict to resolve", "failed", "Resolve conflict", "Sending…", Wrench),
  update: step("Behind its base", "warning", "Update branch", "Updating…", GitMerge),
  fix_ci: step("CI failed", "failed", "Fix CI", "Sending…", Wrench),
  address_comments: step("Comments to address", "warning", "Address comments", "Sending…", MessageSquareReply),
  mark_ready: step("Not yet up for review", "idle", "Mark ready", "Marking…", Eye),
  wait: step("Waiting", "working", "Check again", "Checking…", RefreshCw),
  merge: step("Ready to merge", "done", "Merge…", "Merging…", GitMerge),
  done: step("Pushed", "done", "Archive agent", "Archiving…", Archive),
};

export function isOpen({ pullRequest }: Publication): boolean {
  return pullRequest?.state === "open";
}

/** Whether it has work that a new pull request would take, now or once nothing stands in the way. */
export function awaitsOpening(publication: Publication): boolean {
  const { repository, next, uncommitted, unpushed } = publication;
  if (!repository || isOpen(publication)) return false;
  return next === "open" || (next !== "done" && next !== "nothing" && uncommitted + unpushed > 0);
}

/** The next step in words. One click opens all the pull requests that are due, so that they link to one another. */
export function describeStep(agent: Agent, publication: Publication, roots: Publication[], draft = false): Wording {
  const { next, pullRequest, error } = publication;
  const wording = steps[next];
  if (next === "open") {
    const due = roots.filter((each) => each.next === "open").length;
    const kind = draft ? "draft pull request" : "pull request";
    return { ...wording, label: due > 1 ? `Open ${due} ${kind}s` : `Open ${kind}` };
  }
  if (next === "wait") {
    if (isBusy(agent)) return { ...wording, heading: "Waiting for the agent" };
    if (!error && pullRequest?.ci.some(({ state }) => state === "pending"))
      return { ...wording, heading: "CI is running" };
  }
  if (next === "nothing" && pullRequest?.state === "open") return { ...wording, heading: "Held up", tone: "warning" };
  if (next === "nothing" && !publication.remote) return { ...wording, heading: "No remote" };
  if (next === "done" && pullRequest) {
    const merged = pullRequest.state === "merged";
    return { ...wording, heading: merged ? "Merged" : "Closed", tone: merged ? "merged" : "idle" };
  }
  return wording;
}

/** What can be done now, though it is not next. The forge has the last word on a merge. */
export function otherSteps(agent: Agent, publication: Publication, roots: Publication[]) {
  const { next, pullRequest, uncommitted, unpushed, unpulled } = publication;
  const opened = pullRequest?.state === "open";
  const offers: [Action, string, boolean][] = [
    ["open_one", "Open only this one", next === "open" && roots.filter((each) => each.next === "open").length > 1],
    ["push", next === "open" ? "Push without opening" : "Push", next === "open" || uncommitted + unpushed > 0],
    ["pull", "Pull", unpulled > 0],
    ["update", `Update from ${publication.base}`, opened && !isBusy(agent)],
    ["mark_ready", "Mark ready", opened && pullRequest.draft],
    ["merge", "Merge…", opened && !pullRequest.draft && pullRequest.mergeable !== "conflict"],
  ];
  return offers
    .filter(([action, , applies]) => applies && action !== next)
    .map(([action, label]) => ({ action, label, icon: wordingOf(action).icon }));
}

export function wordingOf(action: Action): Wording {
  return steps[action === "open_one" ? "open" : action];
}

const restful: Step[] = ["wait", "done", "nothing"];

/** The root to show until the user chooses: the first that needs them, or else the first that is under way. */
export function firstRoot(roots: Publication[]): Publication | undefined {
  return roots.toSorted((a, b) => restful.indexOf(a.next) - restful.indexOf(b.next))[0];
}

/** Archiving is offered only when it would leave no root's work half way. */
export function isAllDone(roots: Publication[]): boolean {
  return roots.every(({ next }) => next === "done" || next === "nothing");
}
