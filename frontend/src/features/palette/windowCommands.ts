import { awaitsContinue, isUnderWay } from "@/state/agentFacts";
import { allAgents } from "@/state/agents";
import type { Command } from "@/state/commands";
import { startDemo, startParallelDemo } from "@/state/demo";
import { openDialog } from "@/state/dialogs";
import { continueAll, pauseAll } from "@/state/pausing";
import { composeWorkspace, useWorkspaces } from "@/state/workspaces";
import { toastOnFailure } from "@/ui/toasts";
import type { Workspace } from "@sdk";
import { Cpu, FileCog, Folders, KeyRound, Pause, Play, ShieldCheck } from "lucide-react";

/** The actions that state holds for several screens, so that no one feature owns them. */
export function windowCommands(): Command[] {
  const agents = allAgents();
  const working = agents.some((agent) => isUnderWay(agent) || agent.pause?.resumeAt);
  return [
    {
      id: "pause-all",
      label: "Pause all agents",
      group: "General",
      icon: Pause,
      run: working ? () => toastOnFailure("Could not pause", pauseAll()) : undefined,
    },
    {
      id: "continue-all",
      label: "Continue all agents",
      group: "General",
      icon: Play,
      run: agents.some(awaitsContinue) ? () => toastOnFailure("Could not continue", continueAll()) : undefined,
    },
    {
      id: "compose-workspace",
      label: "Add a workspace of several folders…",
      group: "General",
      icon: Folders,
      run: composeWorkspace,
    },
    { id: "try-demo", label: "Try the demo", group: "General", icon: Play, run: () => void startDemo() },
    {
      id: "try-parallel-demo",
      label: "Try the demo of parallel work",
      group: "Parallel work",
      icon: Play,
      run: () => void startParallelDemo(),
    },
    {
      id: "paste-key",
      label: "Paste an API key…",
      group: "Settings",
      icon: KeyRound,
      run: () => openDialog({ kind: "paste-key" }),
    },
    {
      id: "local-model",
      label: "Use a local model…",
      group: "Settings",
      icon: Cpu,
      run: () => openDialog({ kind: "local-model" }),
    },
    ...useWorkspaces.getState().map(workspaceCommand),
  ];
}

function workspaceCommand(workspace: Workspace): Command {
  const { id, name, trusted } = workspace;
  const kind = trusted ? "workspace-config" : "trust";
  return {
    id: `${kind}-${id}`,
    label: trusted ? `Configuration of ${name}…` : `Trust ${name}…`,
    group: "Settings",
    icon: trusted ? FileCog : ShieldCheck,
    run: () => openDialog({ kind, workspace }),
  };
}
