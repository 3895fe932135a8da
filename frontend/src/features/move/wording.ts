import { localHost } from "@/state/hostFacts";
import { count, listed } from "@/ui/format";
import type { Agent, MovedRoot, MovePreview } from "@sdk";

export function moveLabel(to: string | undefined): string {
  return `Move to ${to === undefined ? "a host" : to === localHost ? "local" : to}`;
}

export function describeWork({ commits, staged, changed }: MovedRoot): string {
  const parts = [
    commits > 0 && count(commits, "commit"),
    staged > 0 && count(staged, "staged file"),
    changed > 0 && count(changed, "unstaged or new file"),
  ].filter((part) => part !== false);
  return parts.length > 0 ? listed(parts) : "No changes so far";
}

export function describeConversation({ turns, queued }: MovePreview): string {
  const waiting = queued > 0 ? `, and ${count(queued, "queued message")}` : "";
  return `${count(turns, "turn")}, with ${turns === 1 ? "its" : "their"} checkpoints and attachments${waiting}`;
}

export function describeMemory({ ownHistory }: MovePreview): string {
  return ownHistory
    ? "The harness’s own history goes too, so it carries on as it was."
    : "The harness starts afresh, and is given Spinney’s record of the conversation.";
}

/** Nothing, for an agent that works alone. */
export function describeFamily({ subagents, plan }: MovePreview): string | undefined {
  if (subagents === 0) return plan ? "Its plan" : undefined;
  return count(subagents, "subagent") + (plan ? " and its plan" : "");
}

export function describeArrival({ remote, host }: Agent): string {
  return remote ? `It carries on at ${host}, also while this machine is off.` : "It carries on here, in its worktree.";
}

/** Whether the host's test, and its buttons, may mend what a move failed on. */
export function isMendedOnHost(code: string): boolean {
  return /^(host_|harness_|version_mismatch$)/.test(code);
}
