import { count } from "@/ui/format";
import type { Agent, PullRequestLink } from "@sdk";
import { GitMerge, GitPullRequest, GitPullRequestClosed, GitPullRequestDraft } from "lucide-react";

const looks = {
  open: { label: "Open", Icon: GitPullRequest, colour: "text-done" },
  draft: { label: "Draft", Icon: GitPullRequestDraft, colour: "text-soft" },
  merged: { label: "Merged", Icon: GitMerge, colour: "text-merged" },
  closed: { label: "Closed", Icon: GitPullRequestClosed, colour: "text-faint" },
};

export function pullLook({ state, draft }: Pick<PullRequestLink, "state" | "draft">) {
  return looks[state === "open" && draft ? "draft" : state];
}

const ciWords = { pending: "CI running", passed: "CI passed", failed: "CI failed" };

/** "#12: open, CI failed, 2 open threads". */
export function describePull(link: PullRequestLink): string {
  const { number, state, ci, mergeable, openThreads } = link;
  const standing = [
    ci && ciWords[ci],
    mergeable === "conflict" && "conflicts",
    openThreads && count(openThreads, "open thread"),
  ];
  const parts = [pullLook(link).label.toLowerCase(), ...(state === "open" ? standing : [])];
  return `#${number}: ${parts.filter(Boolean).join(", ")}`;
}

function urgency({ state, ci, mergeable }: PullRequestLink): number {
  if (state !== "open") return state === "closed" ? 1 : 0;
  if (ci === "failed") return 5;
  if (mergeable === "conflict") return 4;
  return ci === "pending" ? 3 : 2;
}

/** Of an agent's pull requests, the one that is furthest from being merged. */
export function leadingPull({ pullRequests = [] }: Agent): PullRequestLink | undefined {
  return pullRequests.toSorted((a, b) => urgency(b) - urgency(a))[0];
}

export function isOnAutopilot({ autopilot }: Agent): boolean {
  return autopilot !== undefined && autopilot.state !== "stopped";
}

/** Whether it has files of its own in a repository, and can still be given work. */
export function canPublish({ archived, discarded, subagent, checkouts }: Agent): boolean {
  return !archived && !discarded && !subagent?.shared && checkouts.some(({ notIsolated }) => !notIsolated);
}

/** Leaves out the marks by which Spinney knows its own comments. Other HTML stays in sight, as an agent would read it. */
export function withoutMarks(text: string): string {
  const shown = text.includes("<!-- spinney artifacts ") ? withoutArtifactTags(text) : text;
  return shown.replace(/<!--\s*\/?spinney[^\n>]{0,200}-->/gi, "").trim();
}

/** A comment of artifacts has tags that only a forge draws. No word goes with them, and an indented quote is left alone. */
function withoutArtifactTags(text: string): string {
  return text
    .replace(/^<details><summary><code>([^<\n]*)<\/code>([^<\n]*)<\/summary>$/gm, "**$1**$2")
    .replace(/^<video controls src="([^"\s]*)"><\/video>$/gm, "[Play the video]($1)")
    .replace(/^<sub>([^<\n]*)<code>([^<\n]*)<\/code>([^<\n]*)<\/sub>$/gm, "$1`$2`$3")
    .replace(/^<\/details>$/gm, "");
}
