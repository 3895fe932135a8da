import { hasWorktree } from "@/state/agentFacts";
import { appendToDraft } from "@/state/drafts";
import { prefer } from "@/state/preferences";
import { navigate } from "@/state/route";
import { showToast } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { choose } from "./start";

/** Fills in the composer for an agent that carries on another's work in a worktree of its own. It starts nothing. */
export function draftSuccessor(agent: Agent, brief: string): void {
  const branch = agent.checkouts.find(({ kind }) => kind === "worktree")?.branch;
  prefer({
    workspace: agent.workspace,
    harness: agent.harness,
    checkout: "worktree",
    host: agent.remote && agent.host,
  });
  choose(agent.workspace, {
    base: branch ? { ref: branch, label: branch } : undefined,
    withChanges: !hasWorktree(agent),
  });
  appendToDraft("new", brief);
  navigate({ screen: "new" });
  if (!branch) return;
  showToast({
    level: "info",
    title: `The new agent starts from ${branch}`,
    lines: [`It gets only what is committed there, so commit the changes of “${agent.title}” before you start it.`],
    action: { label: "Open that agent", run: () => navigate({ screen: "agent", id: agent.id }) },
  });
}
