import { count } from "@/ui/format";
import type { MergePullRequest, Publication, PullRequest } from "@sdk";
import { wantsChanges } from "./stages";

export type Method = NonNullable<MergePullRequest["method"]>;

export const methods: Record<Method, { label: string; effect: string }> = {
  merge: { label: "Merge commit", effect: "Keeps its commits, and adds a merge commit." },
  squash: { label: "Squash", effect: "Makes one commit of them all." },
  rebase: { label: "Rebase", effect: "Puts its commits after the newest, in a straight line." },
};

/** What the user should know before merging anyway. */
export function mergeWarnings({ uncommitted, unpushed, unpulled }: Publication, pull: PullRequest): string[] {
  const checks = (state: string) => pull.ci.filter((check) => check.state === state).length;
  const threads = pull.threads.filter(({ resolved }) => !resolved).length;
  return [
    checks("failed") > 0 && `${count(checks("failed"), "CI check")} failed.`,
    checks("pending") > 0 && `${count(checks("pending"), "CI check is", "CI checks are")} still running.`,
    wantsChanges(pull) && "A reviewer has asked for changes.",
    threads > 0 && `${count(threads, "thread is", "threads are")} not resolved.`,
    uncommitted + unpushed > 0 && "The agent has work that is not pushed, which would be left out.",
    unpulled > 0 && `It has ${count(unpulled, "commit")} that the Changes tab does not show.`,
    pull.blocked,
  ].filter((warning) => typeof warning === "string");
}
