import type { MenuAction } from "@/ui/Menu";
import { showToast, toastOnFailure } from "@/ui/toasts";
import type { Agent, UpdateAgent } from "@sdk";
import { Archive, ArchiveRestore, CheckCheck, Folder, GitBranch, Hash, Pencil, Pin, PinOff, Undo2 } from "lucide-react";
import { isInTurn } from "./agentFacts";
import { updateAgent } from "./agents";
import { openDialog } from "./dialogs";

/** What can be done to an agent, from its sidebar row and from its header alike. */
export function agentMenu(agent: Agent): MenuAction[][] {
  const filing: MenuAction = agent.archived
    ? { label: "Restore", icon: ArchiveRestore, run: () => changeAgent(agent.id, { archived: false }) }
    : {
        label: isInTurn(agent) ? "Stop and archive" : "Archive",
        icon: Archive,
        run: () => toastOnFailure("Could not archive the agent", archive(agent)),
      };
  return [organising(agent), copying(agent), [filing]];
}

export function changeAgent(id: string, update: UpdateAgent): void {
  toastOnFailure("Could not change the agent", updateAgent(id, update));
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
  if (isInTurn(agent)) return actions;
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
    text ? [{ label: `Copy ${name}`, icon, run: () => toastOnFailure("Could not copy", copy(name, text)) }] : [],
  );
}

async function copy(name: string, text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
  showToast({ level: "done", title: `Copied the ${name}`, lines: [text] });
}

async function archive({ id, title }: Agent): Promise<void> {
  await updateAgent(id, { archived: true });
  showToast({
    level: "done",
    title: `Archived “${title}”`,
    lines: ["Its files and conversation are kept."],
    action: { label: "Restore", run: () => changeAgent(id, { archived: false }) },
  });
}
