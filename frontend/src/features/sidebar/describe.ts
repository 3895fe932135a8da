import { awaitsContinue, changedFiles, isUnderWay, needsRepair } from "@/state/agentFacts";
import { holdOf } from "@/state/holds";
import { hostName, isUnreachable } from "@/state/hostFacts";
import { isPlanUnderWay } from "@/state/plans";
import { count, formatWhen } from "@/ui/format";
import { statusLabel } from "@/ui/StatusIcon";
import type { Agent } from "@sdk";

/** What an agent is doing, or has left to look at. */
export function describeAgent(agent: Agent): string {
  if (agent.snoozedUntil) return `Wakes ${formatWhen(agent.snoozedUntil)}`;
  if (agent.discarded) return agent.discarded.automatic ? "Cleaned up" : "Discarded";
  if (agent.moving) return `Moving to ${hostName(agent.moving.to)}`;
  if (isUnreachable(agent) && isUnderWay(agent)) return `Cannot reach ${agent.host}`;
  const hold = holdOf(agent);
  if (hold) return [hold.label, hold.detail].filter(Boolean).join(" · ");
  if (agent.activity) return agent.activity;
  if (agent.status === "failed" && agent.error) return agent.error.message;
  if (needsRepair(agent)) return "Needs repair";
  const files = changedFiles(agent);
  const parts = [agent.status !== "done" && statusLabel(agent.status), files > 0 && count(files, "file")];
  return parts.filter(Boolean).join(" · ") || "No changes";
}

/** Names the rows that are nested under an agent. */
export function describeMembers({ candidate, plan }: Agent, members: number): string {
  if (candidate?.picked) return count(members, "other agent");
  return plan && isPlanUnderWay(plan)
    ? count(members, "step or subagent", "steps and subagents")
    : count(members, "subagent");
}

/** Lines added and removed in all its checkouts, unless there are none or one could not be read. */
export function changeSize({ checkouts, discarded }: Agent): { added: number; removed: number } | undefined {
  if (discarded || checkouts.some(({ changes }) => changes.error)) return undefined;
  const sum = (part: "added" | "removed") => checkouts.reduce((lines, { changes }) => lines + changes[part], 0);
  const [added, removed] = [sum("added"), sum("removed")];
  return added + removed > 0 ? { added, removed } : undefined;
}

const compact = new Intl.NumberFormat("en-US", { notation: "compact" });

/** "84", "1.2k", "35k". */
export function formatLines(lines: number): string {
  return compact.format(lines).replace("K", "k");
}

/** How many agents Continue all is for, such as "2 paused, 1 interrupted". Empty when there are none. */
export function describeHeld(agents: Agent[]): string {
  const held = agents.filter((agent) => awaitsContinue(agent) && (agent.pause ?? !agent.settled));
  const paused = held.filter(({ pause }) => pause).length;
  const interrupted = held.length - paused;
  return [paused > 0 && `${paused} paused`, interrupted > 0 && `${interrupted} interrupted`].filter(Boolean).join(", ");
}
