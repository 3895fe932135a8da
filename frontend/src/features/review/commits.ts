import { isInTurn } from "@/state/agentFacts";
import { branchName, count, listed } from "@/ui/format";
import { rootNames } from "@/ui/roots";
import type { Toast } from "@/ui/toasts";
import type { Agent, CommitResult } from "@sdk";

export function describeCommit(agent: Agent): string {
  const checkouts = agent.checkouts.filter(({ notIsolated }) => !notIsolated);
  const plural = checkouts.length > 1 ? "s" : "";
  const branches = listed([...new Set(checkouts.map(({ branch }) => branchName(branch)))]);
  const where =
    checkouts[0]?.kind === "main"
      ? `your main checkout${plural}, where your own edits are too,`
      : `the agent's worktree${plural}`;
  return [
    `Commits what you choose in ${where} to ${branches}.`,
    plural && "Every repository with chosen changes gets a commit, or none does.",
    "Your git hooks run.",
    isInTurn(agent) && "The agent has not finished its turn.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** One toast for all the roots, since they were committed as a unit. */
export function commitToast({ commits }: CommitResult): Omit<Toast, "id"> {
  if (commits.length === 0) return { level: "info", title: "Nothing to commit" };
  const names = rootNames(commits.map(({ root }) => root));
  const several = commits.length > 1;
  const total = commits.reduce((sum, { files }) => sum + files, 0);
  return {
    level: commits.some(({ warning }) => warning) ? "warning" : "done",
    title: `Committed ${count(total, "file")}${several ? ` in ${commits.length} repositories` : ""}`,
    lines: commits.flatMap(({ root, commit, branch, files, warning = "" }) => {
      const made = `${commit.slice(0, 7)} on ${branchName(branch)}`;
      const line = several ? `${names.get(root) ?? root}: ${made}, ${count(files, "file")}` : made;
      return [line, warning].filter(Boolean);
    }),
  };
}

export function hooksSaid({ commits }: CommitResult): string {
  return commits
    .map(({ output }) => output.trim())
    .filter(Boolean)
    .join("\n\n");
}
