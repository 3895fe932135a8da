import { isUnderWay, isSnoozed, worksInWorktree } from "@/state/agentFacts";
import { markUnread, stored, updateAgent } from "@/state/agents";
import { api } from "@/state/connection";
import type { Agent, UpdateAgent } from "@sdk";
import {
  AlarmClock,
  AlarmClockOff,
  Archive,
  ArchiveRestore,
  CheckCheck,
  CircleStop,
  Mail,
  MailOpen,
  Pin,
  PinOff,
  Trash2,
  Undo2,
  type LucideIcon,
} from "lucide-react";

export interface Done {
  undo: () => Promise<unknown>;
  warnings?: string[];
}

/** Something that can be done to any number of agents. In its words, % stands for them. */
export interface Action {
  id: string;
  label: string;
  did: string;
  icon: LucideIcon;
  /** Its key in the list. */
  key?: string;
  note?: string;
  /** What the way back is called, if it is not a true undo. */
  reversal?: string;
  applies: (agent: Agent) => boolean;
  run: (agent: Agent, until?: Date) => Promise<Done>;
}

/** Any time that has passed ends a snooze. */
const awake = new Date(0).toISOString();

async function change(agent: Agent, update: UpdateAgent, back: UpdateAgent): Promise<Done> {
  await updateAgent(agent.id, update);
  return { undo: () => updateAgent(agent.id, back) };
}

function setting(field: "pinned" | "settled" | "archived" | "unread", value: boolean, may?: (agent: Agent) => boolean) {
  return {
    applies: (agent: Agent) =>
      agent[field] !== value && (field === "archived" || !agent.archived) && (may?.(agent) ?? true),
    run: (agent: Agent) => change(agent, { [field]: value }, { [field]: !value }),
  };
}

const pin: Action = { id: "pin", label: "Pin %", did: "Pinned %", icon: Pin, key: "P", ...setting("pinned", true) };

const unpin: Action = {
  id: "unpin",
  label: "Unpin %",
  did: "Unpinned %",
  icon: PinOff,
  key: "P",
  ...setting("pinned", false),
};

export const snooze: Action = {
  id: "snooze",
  label: "Snooze %…",
  did: "Snoozed %",
  icon: AlarmClock,
  key: "H",
  applies: ({ archived }) => !archived,
  run: (agent, until) =>
    change(agent, { snoozedUntil: until?.toISOString() }, { snoozedUntil: agent.snoozedUntil ?? awake }),
};

const unsnooze: Action = {
  id: "unsnooze",
  label: "Unsnooze %",
  did: "Unsnoozed %",
  icon: AlarmClockOff,
  key: "Shift+H",
  applies: isSnoozed,
  run: (agent) => change(agent, { snoozedUntil: awake }, { snoozedUntil: agent.snoozedUntil }),
};

const read: Action = {
  id: "mark-read",
  label: "Mark % read",
  did: "Marked % read",
  icon: MailOpen,
  key: "U",
  applies: ({ unread }) => unread,
  run: setting("unread", false).run,
};

const unread: Action = {
  id: "mark-unread",
  label: "Mark % unread",
  did: "Marked % unread",
  icon: Mail,
  key: "U",
  applies: setting("unread", true).applies,
  run: async ({ id }) => {
    await markUnread(id);
    return { undo: () => updateAgent(id, { unread: false }) };
  },
};

const settle: Action = {
  id: "settle",
  label: "Mark % settled",
  did: "Marked % settled",
  icon: CheckCheck,
  key: "S",
  ...setting("settled", true, (agent) => !isUnderWay(agent)),
};

const unsettle: Action = {
  id: "unsettle",
  label: "Mark % not settled",
  did: "Marked % not settled",
  icon: Undo2,
  key: "S",
  ...setting("settled", false),
};

const stop: Action = {
  id: "stop",
  label: "Stop %",
  did: "Stopped %",
  icon: CircleStop,
  reversal: "Continue",
  applies: isUnderWay,
  run: async ({ id }) => {
    await stored(api().stopAgent(id));
    return { undo: () => stored(api().continueAgent(id)) };
  },
};

const archive: Action = {
  id: "archive",
  label: "Archive %",
  did: "Archived %",
  icon: Archive,
  key: "E",
  note: "Files and conversations are kept.",
  applies: ({ archived }) => !archived,
  run: async (agent) => ({
    ...(await change(agent, { archived: true }, { archived: false, snoozedUntil: agent.snoozedUntil })),
    warnings: isUnderWay(agent) ? ["Its turn was stopped."] : [],
  }),
};

const unarchive: Action = {
  id: "unarchive",
  label: "Unarchive %",
  did: "Unarchived %",
  icon: ArchiveRestore,
  key: "E",
  ...setting("archived", false),
};

const discard: Action = {
  id: "discard",
  label: "Discard %",
  did: "Discarded %",
  icon: Trash2,
  note: "Worktrees are removed. Work is saved, and conversations are kept.",
  applies: worksInWorktree,
  run: async ({ id }) => {
    const { operation } = await api().discard(id);
    return { undo: async () => operation && (await api().undo(operation.id)), warnings: operation?.warnings };
  },
};

const slots: [Action, opposite?: Action][] = [
  [pin, unpin],
  [snooze],
  [unsnooze],
  [read, unread],
  [settle, unsettle],
  [stop],
  [archive, unarchive],
  [discard],
];

export const firstActions = slots.map(([action]) => action);

/** Those that the menu in an agent's header lacks. */
export const sidebarOnly = [snooze, unsnooze, read, unread];

/** What applies to at least one of these agents. An action's opposite is offered once it applies to none. */
export function actionsFor(agents: Agent[]): Action[] {
  return slots.flatMap((slot) => slot.find((action) => action && agents.some(action.applies)) ?? []);
}

export function phrase(words: string, whom = ""): string {
  return whom ? words.replace("%", () => whom) : words.replace(" %", "");
}
