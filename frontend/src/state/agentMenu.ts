import { copyText } from "@/ui/Copy";
import type { MenuAction } from "@/ui/Menu";
import { showToast, toastOnFailure } from "@/ui/toasts";
import type { Agent, UpdateAgent } from "@sdk";
import {
  Archive,
  ArchiveRestore,
  ArrowDownFromLine,
  ArrowUpToLine,
  CheckCheck,
  FileCog,
  Folder,
  FolderOutput,
  GitBranch,
  Hash,
  Pause,
  Pencil,
  Pin,
  PinOff,
  Play,
  RotateCcw,
  SquareArrowOutUpRight,
  Trash2,
  Undo2,
} from "lucide-react";
import { awaitsContinue, canMove, isUnderWay, worksInWorktree, worktreeNoun } from "./agentFacts";
import { updateAgent } from "./agents";
import { featureActions } from "./commands";
import { openDialog } from "./dialogs";
import { exportActions } from "./exporting";
import { isCarried } from "./hostFacts";
import { openInIde } from "./ide";
import { demoteAgent, discardAgent, moveAgent, promoteAgent, restoreAgent } from "./operations";
import { continueAgent, pauseAgent } from "./pausing";

/** What can be done to an agent, from its sidebar row and from its header alike. */
export function agentMenu(agent: Agent): MenuAction[][] {
  const filing: MenuAction = agent.archived
    ? { label: "Unarchive", icon: ArchiveRestore, run: () => changeAgent(agent.id, { archived: false }) }
    : {
        label: isUnderWay(agent) ? "Stop and archive" : "Archive",
        icon: Archive,
        run: () => toastOnFailure("Could not archive the agent", archive(agent)),
      };
  return [
    [...pausing(agent), ...placing(agent)],
    featureActions(agent),
    organising(agent),
    [...opening(agent), ...configuring(agent), ...copying(agent)],
    exportActions(agent),
    [filing, ...discarding(agent)],
  ].filter((group) => group.length > 0);
}

export function changeAgent(id: string, update: UpdateAgent): void {
  toastOnFailure("Could not change the agent", updateAgent(id, update));
}

function pausing(agent: Agent): MenuAction[] {
  if (isUnderWay(agent)) return [{ label: "Pause", icon: Pause, run: () => pauseAgent(agent) }];
  return awaitsContinue(agent) ? [{ label: "Continue", icon: Play, run: () => continueAgent(agent) }] : [];
}

function opening(agent: Agent): MenuAction[] {
  if (agent.discarded || agent.checkouts.length === 0 || (agent.remote && !isCarried(agent))) return [];
  return [{ label: "Open in IDE", icon: SquareArrowOutUpRight, run: () => openInIde(agent) }];
}

function configuring(agent: Agent): MenuAction[] {
  if (agent.discarded) return [];
  return [{ label: "Configuration…", icon: FileCog, run: () => openDialog({ kind: "agent-config", agent }) }];
}

/** The one way to change where the agent works, from where it is now. */
function placing(agent: Agent): MenuAction[] {
  if (agent.promotion) return [{ label: "Demote", icon: ArrowDownFromLine, run: () => void demoteAgent(agent) }];
  if (agent.discarded) {
    return [{ label: `Restore ${worktreeNoun(agent)}`, icon: RotateCcw, run: () => void restoreAgent(agent) }];
  }
  if (agent.archived || agent.moving || isCarried(agent)) return [];
  if (canMove(agent)) return [{ label: "Move to a worktree", icon: FolderOutput, run: () => void moveAgent(agent) }];
  return worksInWorktree(agent) ? [{ label: "Promote", icon: ArrowUpToLine, run: () => void promoteAgent(agent) }] : [];
}

function discarding(agent: Agent): MenuAction[] {
  if (!worksInWorktree(agent)) return [];
  const label = `${isUnderWay(agent) ? "Stop and discard" : "Discard"} ${worktreeNoun(agent)}`;
  return [{ label, icon: Trash2, run: () => void discardAgent(agent) }];
}

function organising(agent: Agent): MenuAction[] {
  const { id, pinned, settled } = agent;
  const actions: MenuAction[] = [{ label: "Rename…", icon: Pencil, run: () => openDialog({ kind: "rename", agent }) }];
  if (agent.archived) return actions;
  actions.push({
    label: pinned ? "Unpin" : "Pin",
    icon: pinned ? PinOff : Pin,
    run: () => changeAgent(id, { pinned: !pinned }),
  });
  if (isUnderWay(agent)) return actions;
  actions.push({
    label: settled ? "Mark not settled" : "Mark settled",
    icon: settled ? Undo2 : CheckCheck,
    run: () => changeAgent(id, { settled: !settled }),
  });
  return actions;
}

function copying({ id, checkouts: [checkout] }: Agent): MenuAction[] {
  const values = [
    { name: "path", icon: Folder, text: checkout?.path },
    { name: "branch", icon: GitBranch, text: checkout?.branch },
    { name: "ID", icon: Hash, text: id },
  ];
  return values.flatMap(({ name, icon, text }) =>
    text ? [{ label: `Copy ${name}`, icon, run: () => copyText(name, text) }] : [],
  );
}

async function archive({ id, title }: Agent): Promise<void> {
  await updateAgent(id, { archived: true });
  showToast({
    level: "done",
    title: `Archived “${title}”`,
    lines: ["Its files and conversation are kept."],
    action: { label: "Undo", run: () => changeAgent(id, { archived: false }) },
  });
}
