import { awaitsContinue, changedFiles, isBusy, needsRepair, needsYou } from "@/state/agentFacts";
import { holdOf } from "@/state/holds";
import { count } from "@/ui/format";
import { statusLabel } from "@/ui/StatusIcon";
import type { Agent } from "@sdk";

const groups = ["Pinned", "Needs you", "Ready for review", "Working", "Paused", "Settled", "Archived"] as const;
export type Group = (typeof groups)[number];

export type SidebarRow =
  | { kind: "heading"; key: string; group: Group; size: number; open: boolean }
  | { kind: "agent"; key: string; agent: Agent };

export function groupOf(agent: Agent, justRead: boolean): Group {
  if (agent.archived) return "Archived";
  if (agent.pinned) return "Pinned";
  if (needsYou(agent)) return "Needs you";
  if (isBusy(agent)) return "Working";
  if (agent.discarded) return "Settled";
  if (agent.pause) return "Paused";
  const worthALook = agent.unread || justRead || changedFiles(agent) > 0;
  return worthALook && !agent.settled ? "Ready for review" : "Settled";
}

interface View {
  justRead: ReadonlySet<string>;
  collapsed: readonly Group[];
  openId: string | undefined;
}

/** Empty groups are left out. A collapsed group still shows the agent that is open. */
export function sidebarRows(agents: Agent[], { justRead, collapsed, openId }: View): SidebarRow[] {
  return groups.flatMap((group): SidebarRow[] => {
    const members = agents.filter((agent) => groupOf(agent, justRead.has(agent.id)) === group);
    if (members.length === 0) return [];
    const open = !collapsed.includes(group);
    const shown = inOrder(open ? members : members.filter(({ id }) => id === openId), group);
    return [
      { kind: "heading", key: group, group, size: members.length, open },
      ...shown.map((agent) => ({ kind: "agent" as const, key: agent.id, agent })),
    ];
  });
}

/** Newest first, by a time that ordinary activity leaves alone. Pinned agents never trade places. */
function inOrder(agents: Agent[], group: Group): Agent[] {
  return agents
    .map((agent) => ({ agent, time: Date.parse(group === "Pinned" ? agent.createdAt : agent.statusAt) }))
    .sort((a, b) => b.time - a.time || a.agent.id.localeCompare(b.agent.id))
    .map(({ agent }) => agent);
}

/** The agent one step up or down from the open one, going round at the ends. */
export function neighbour(rows: SidebarRow[], openId: string | undefined, step: 1 | -1): string | undefined {
  const ids = rows.filter((row) => row.kind === "agent").map((row) => row.key);
  const index = ids.findIndex((id) => id === openId);
  return index < 0 ? ids.at(step === 1 ? 0 : -1) : ids.at((index + step) % ids.length);
}

/** A row's second line. */
export function describeAgent(agent: Agent, workspaceName: string | undefined): string {
  if (agent.discarded)
    return [agent.discarded.automatic ? "Cleaned up" : "Discarded", workspaceName].filter(Boolean).join(" · ");
  const hold = holdOf(agent);
  if (hold) return [hold.label, hold.detail ?? workspaceName].filter(Boolean).join(" · ");
  if (agent.activity) return agent.activity;
  if (agent.status === "failed" && agent.error) return agent.error.message;
  if (needsRepair(agent)) return "Needs repair";
  const files = changedFiles(agent);
  const parts = [
    agent.status !== "done" && statusLabel(agent.status),
    workspaceName,
    files > 0 && count(files, "file"),
  ];
  return parts.filter(Boolean).join(" · ");
}

/** How many agents Continue all is for, such as "2 paused, 1 interrupted". Empty when there are none. */
export function describeHeld(agents: Agent[]): string {
  const held = agents.filter((agent) => awaitsContinue(agent) && (agent.pause ?? !agent.settled));
  const paused = held.filter(({ pause }) => pause).length;
  const interrupted = held.length - paused;
  return [paused > 0 && `${paused} paused`, interrupted > 0 && `${interrupted} interrupted`].filter(Boolean).join(", ");
}
