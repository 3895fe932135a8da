import { isUnderWay } from "@/state/agentFacts";
import { stored } from "@/state/agents";
import type { Command, Feature } from "@/state/commands";
import { api } from "@/state/connection";
import { exportActions } from "@/state/exporting";
import { offered } from "@/state/offers";
import { toastOnFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { ArrowDown, Gauge, Hand, ShieldCheck, ShieldX, Square, Undo2 } from "lucide-react";
import { answerOnScreen, approvalKeys } from "./approvalKeys";
import { chooseTurn, RewindPicker } from "./RewindPicker";

export const conversationFeature: Feature = {
  commands: (agent) => commands(agent).map((command) => ({ ...command, group: "Agent" })),
  Overlay: RewindPicker,
};

function commands(agent: Agent | undefined): Omit<Command, "group">[] {
  const [save, copy] = agent ? exportActions(agent) : [];
  const rewindable = agent && !agent.discarded && agent.turns > 0;
  return [
    {
      id: "approve",
      label: "Approve the request on screen",
      icon: ShieldCheck,
      keys: [approvalKeys.approved],
      run: answerOnScreen("approved"),
    },
    {
      id: "deny",
      label: "Deny the request on screen",
      icon: ShieldX,
      keys: [approvalKeys.denied],
      run: answerOnScreen("denied"),
    },
    { id: "go-to-request", label: "Go to what waits for your answer", icon: Hand, run: offered("go-to-request") },
    {
      id: "stop",
      label: "Stop the turn",
      icon: Square,
      run: agent && isUnderWay(agent) ? () => stop(agent) : undefined,
    },
    { id: "rewind", label: "Rewind…", icon: Undo2, run: rewindable ? () => chooseTurn(agent.id) : undefined },
    { id: "jump-to-latest", label: "Jump to latest", icon: ArrowDown, run: offered("jump-to-latest") },
    { id: "show-context", label: "Context, cost and budget…", icon: Gauge, run: offered("show-context") },
    { id: "export-conversation", label: "Export as Markdown…", ...save },
    { id: "copy-conversation", label: "Copy as Markdown", ...copy },
  ];
}

function stop({ id, title }: Agent): void {
  toastOnFailure(`Could not stop “${title}”`, stored(api().stopAgent(id)));
}
