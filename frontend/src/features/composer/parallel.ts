import { changedFiles, hasWorktree } from "@/state/agentFacts";
import { openBestOf } from "@/state/bestOf";
import { showToast } from "@/ui/toasts";
import type { Agent, StartAgent } from "@sdk";
import { parseCandidates } from "./commands";
import { sendWithImages } from "./images";

const cancelled = new Error("The dialog was closed.");

/** Shows what a best-of-N would cost, and reports whether it was then started. If not, the draft keeps its images. */
export async function askForBestOf(draftKey: string, text: string, request: Omit<StartAgent, "prompt">) {
  const { candidates, task: prompt } = parseCandidates(text);
  try {
    await sendWithImages(draftKey, undefined, async (attachments) => {
      if (!(await openBestOf({ candidates, request: { ...request, prompt, attachments } }))) throw cancelled;
    });
    return true;
  } catch (thrown) {
    if (thrown === cancelled) return false;
    throw thrown;
  }
}

/** A best-of-N asked for in a follow-up starts from that agent's work, as far as a new worktree can. */
export function besideAgent(agent: Agent): Omit<StartAgent, "prompt"> {
  const { workspace, harness, model, permissions, checkouts, title } = agent;
  const request = { workspace, harness, model, permissions, checkout: "worktree" as const };
  if (!hasWorktree(agent)) return { ...request, withChanges: true };
  const worktrees = checkouts.filter(({ kind }) => kind === "worktree");
  const hasCommits = worktrees.some(({ start, base, changes }) => changes.head && changes.head !== (start ?? base));
  if (changedFiles(agent) > 0) {
    showToast({
      level: "info",
      title: "The candidates get only what is committed",
      lines: [`To build on the changes of “${title}”, commit them before you start.`],
    });
  }
  return { ...request, worktreeBase: worktrees[0]?.[hasCommits ? "branch" : "baseBranch"] };
}
