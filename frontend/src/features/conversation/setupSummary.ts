import { count, listed } from "@/ui/format";
import type { CommandList, Setup } from "@sdk";

export const purposes: Record<CommandList["purpose"], { name: string; noun: string; effect: string }> = {
  setup: { name: "Setup commands", noun: "setup commands", effect: "which run in each new worktree" },
  teardown: { name: "Teardown commands", noun: "teardown commands", effect: "which run when a worktree is removed" },
  run: {
    name: "Run scripts",
    noun: "run scripts",
    effect: "which run when you start them, or as a cloud agent’s pod starts",
  },
  checks: { name: "Checks", noun: "checks", effect: "which run on each agent’s work" },
  hooks: { name: "Hooks", noun: "hooks", effect: "which run by themselves as the agent works" },
  mcp: { name: "MCP servers", noun: "MCP servers", effect: "which start with the agent" },
  allow: { name: "Allow lists", noun: "allow lists", effect: "which let the agent act without asking you" },
};

/** What a repository's lists hold: "hooks and MCP servers". */
export function describeLists(lists: CommandList[]): string {
  return listed([...new Set(lists.map(({ purpose }) => purposes[purpose].noun))]);
}

/** One line on a setup that is over, such as "Worktree ready, 2 setup steps ran". */
export function summariseSetup({ state, steps, copied, lists }: Setup): string {
  if (lists) {
    const outcome = state === "done" ? "Approved" : state === "skipped" ? "Went on without" : "Not answered:";
    return `${outcome} the repository’s ${describeLists(lists)}`;
  }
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
