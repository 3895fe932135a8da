import { count } from "@/ui/format";
import type { Setup } from "@sdk";

/** One line on a setup that is over, such as "Worktree ready, 2 setup steps ran". */
export function summariseSetup({ state, steps, copied }: Setup): string {
  if (state === "stopped") return "Worktree setup stopped. The next turn starts it again";
  const failed = steps.findIndex(({ status }) => status === "failed") + 1;
  if (state === "skipped") return failed ? `Continued after setup step ${failed} failed` : "Worktree setup skipped";
  const ran = steps.filter(({ status }) => status === "done").length;
  const parts = [ran > 0 && `${count(ran, "setup step")} ran`, copied > 0 && `${count(copied, "file")} copied`];
  return ["Worktree ready", ...parts.filter(Boolean)].join(", ");
}

/** Where a setup that is not over has got to. */
export function describeProgress({ state, steps }: Setup): string {
  if (state === "unapproved") return "Needs your approval";
  const current = steps.findIndex(({ status }) => status === state) + 1;
  if (current === 0) return state === "failed" ? "Failed" : "Running";
  return `Step ${current} of ${steps.length}${state === "failed" ? " failed" : ""}`;
}
