import { count } from "@/ui/format";
import { showFailure, showToast, withdrawToasts } from "@/ui/toasts";
import {
  asApiError,
  type Agent,
  type AgentOperation,
  type Apply,
  type ApplyResult,
  type DaemonEvent,
  type Operation,
  type Revert,
} from "@sdk";
import { create } from "zustand";
import { stored, useAgents } from "./agents";
import { showConflicts } from "./conflicts";
import { api } from "./connection";
import { openDialog } from "./dialogs";
import { needsPreview, outcome, reversal, whatCameBack, whereItWorks } from "./operationFacts";

// Each action on an agent reports its own outcome in a toast, never rejects, and resolves to whether it went through.

type Action =
  | "apply"
  | "hand the conflicts to"
  | "promote"
  | "demote"
  | "move"
  | "discard"
  | "restore"
  | "revert changes of"
  | "update";

const usePending = create<ReadonlyMap<string, Action>>(() => new Map());

/** The action that this window has asked of an agent and that has not been answered. */
export function usePendingAction(agentId: string): Action | undefined {
  return usePending((pending) => pending.get(agentId));
}

/** Runs one action at a time for an agent, so that a double click does not act twice. */
async function act({ id, title }: Agent, action: Action, run: () => Promise<boolean>): Promise<boolean> {
  const earlier = usePending.getState().get(id);
  if (earlier) {
    if (earlier !== action) showToast({ level: "info", title: `Still waiting to ${earlier} “${title}”` });
    return false;
  }
  usePending.setState((pending) => new Map(pending).set(id, action), true);
  try {
    return await run();
  } catch (thrown) {
    showFailure(`Could not ${action} “${title}”`, thrown);
    return false;
  } finally {
    usePending.setState((pending) => new Map([...pending].filter(([other]) => other !== id)), true);
  }
}

/** For each agent, the operation whose toast its next one replaces. A toast with warnings stays until it is dismissed. */
const replaceable = new Map<string | undefined, string>();

/** Says what an operation did, with its warnings, and offers to undo it. */
export function announce(operation: Operation | undefined, explanation?: string): void {
  if (!operation) {
    showToast({ level: "info", title: "There was nothing to change" });
    return;
  }
  const { agent, warnings = [] } = operation;
  const earlier = replaceable.get(agent);
  if (earlier) withdrawToasts(earlier);
  if (warnings.length === 0) replaceable.set(agent, operation.id);
  showToast({
    level: warnings.length > 0 ? "warning" : "done",
    subject: operation.id,
    title: outcome(operation),
    lines: explanation ? [explanation, ...warnings] : warnings,
    action: {
      label: reversal(operation),
      run: () => void undoOperation(operation).catch((thrown: unknown) => showFailure("Could not undo", thrown)),
    },
  });
}

/** An operation that was undone elsewhere no longer offers Undo. */
export function applyOperationEvent({ operation }: DaemonEvent): void {
  if (operation?.state === "undone") withdrawToasts(operation.id);
}

async function announced(call: Promise<AgentOperation>, explain?: (after: Agent) => string | undefined): Promise<true> {
  const { operation, agent } = await call;
  announce(operation, explain?.(agent));
  return true;
}

/** Undoes an operation and says what came of it. Unlike the actions on an agent, it rejects on a failure. */
export async function undoOperation({ id, agent: agentId }: Operation): Promise<void> {
  try {
    announce(await api().undo(id));
  } catch (thrown) {
    const agent = useAgents.getState().byId.get(agentId ?? "")?.agent;
    if (!agent?.promotion || !askedAboutBranch(agent, thrown)) throw thrown;
  }
}

/** Opens the conflict screen when the apply meets a conflict. */
export function applyAgent(agent: Agent, apply: Apply = {}): Promise<boolean> {
  return act(agent, "apply", async () => {
    try {
      announceApply(await api().apply(agent.id, apply));
      return true;
    } catch (thrown) {
      if (asApiError(thrown).code !== "conflict") throw thrown;
      showConflicts(agent, apply.files);
      return false;
    }
  });
}

function announceApply({ operation, remaining = 0, warnings: leftOut = [] }: ApplyResult): void {
  const warnings = [...new Set([...leftOut, ...(operation?.warnings ?? [])])];
  if (operation) {
    const written = operation.fileCount > 0;
    const summary = written ? `Applied ${count(operation.fileCount, "file")}` : "Applied, with no file to change";
    const explanation = [
      written && "The changes are in your main checkout, uncommitted.",
      remaining > 0 && `${count(remaining, "more file is", "more files are")} only in the worktree.`,
    ];
    announce({ ...operation, summary, warnings }, explanation.filter(Boolean).join(" "));
    return;
  }
  const warns = warnings.length > 0;
  const lines = warns ? warnings : ["This agent's changes have already been applied."];
  showToast({ level: warns ? "warning" : "info", title: "Nothing new to apply", lines });
}

/** Hands an apply's conflicts to the agent, in a new turn. */
export function resolveConflicts(agent: Agent): Promise<boolean> {
  return act(agent, "hand the conflicts to", async () => {
    await stored(api().resolve(agent.id));
    // The answer is the agent in its new turn, and leaves the operation out.
    const { operations } = await api().operations({ limit: 20 });
    const handed = operations.find(({ agent: id }) => id === agent.id);
    if (handed?.kind === "resolve") announce(handed, "Review the result, then apply again.");
    return true;
  });
}

/** Promotes at once when nothing of the user's is in the way, and otherwise shows the preview. */
export function promoteAgent(agent: Agent): Promise<boolean> {
  return act(agent, "promote", async () => {
    const preview = await api().previewPromote(agent.id);
    if (!needsPreview(preview)) return promote(agent);
    openDialog({ kind: "promote", agent, preview });
    return false;
  });
}

export function promotePreviewed(agent: Agent): Promise<boolean> {
  return act(agent, "promote", () => promote(agent));
}

function promote({ id }: Agent): Promise<true> {
  return announced(api().promote(id), whereItWorks);
}

/** Unless forced, it asks first if the main checkout is on another branch now. */
export function demoteAgent(agent: Agent, { force = false } = {}): Promise<boolean> {
  const explain = () => agent.promotion && whatCameBack(agent.promotion);
  return act(agent, "demote", () =>
    announced(api().demote(agent.id, force), explain).catch((thrown: unknown) => {
      if (askedAboutBranch(agent, thrown)) return false;
      throw thrown;
    }),
  );
}

function askedAboutBranch(agent: Agent, thrown: unknown): boolean {
  const { code, message } = asApiError(thrown);
  if (code === "branch_switched") openDialog({ kind: "branch-switched", agent, message });
  return code === "branch_switched";
}

/** Moves an agent out of the main checkout into a new worktree. */
export function moveAgent(agent: Agent, worktreeName?: string): Promise<boolean> {
  return act(agent, "move", () => announced(api().move(agent.id, { to: "worktree", worktreeName }), whereItWorks));
}

export function discardAgent(agent: Agent): Promise<boolean> {
  const explain = () => "Its work is saved, and its conversation is kept.";
  return act(agent, "discard", () => announced(api().discard(agent.id), explain));
}

export function restoreAgent(agent: Agent): Promise<boolean> {
  return act(agent, "restore", () => announced(api().restore(agent.id)));
}

export function revertChanges(agent: Agent, revert: Revert, explanation?: string): Promise<boolean> {
  return act(agent, "revert changes of", () => announced(api().revert(agent.id, revert), () => explanation));
}

/** With resolve, conflicts go to the agent in a new turn. Without, a conflict changes nothing. */
export function updateFromBase(agent: Agent, resolve: boolean): Promise<boolean> {
  return act(agent, "update", async () => {
    const {
      operation,
      commits,
      conflicts = [],
      warnings: leftOut = [],
    } = await api().updateFromBase(agent.id, resolve);
    const warnings = [...new Set([...leftOut, ...(operation?.warnings ?? [])])];
    const resolving = conflicts.length > 0 ? ` The agent is resolving ${count(conflicts.length, "file")}.` : "";
    if (operation) announce({ ...operation, warnings }, `It brought ${count(commits, "commit")}.${resolving}`);
    else showToast({ level: warnings.length > 0 ? "warning" : "info", title: "Already up to date", lines: warnings });
    return true;
  });
}
