import { api } from "@/state/connection";
import type { Command, Feature } from "@/state/commands";
import { canBuildInParallel, canHavePlan, isPlanUnderWay } from "@/state/plans";
import { toastOnFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { CircleStop, Maximize2, Pencil, Play, Plus, Workflow } from "lucide-react";
import { buildInParallel } from "./building";
import { hasEdits } from "./edits";
import { openSheet, type SheetRequest } from "./opened";
import { PlanBanner } from "./PlanBanner";
import { PlanOverlay } from "./PlanOverlay";

const group = "Parallel work";

function commands(agent: Agent | undefined): Command[] {
  if (!agent) return [];
  const { id: agentId, plan } = agent;
  const open = (kind: SheetRequest["kind"]) => () => openSheet({ kind, agentId });
  const startSaved = () => toastOnFailure("Could not start the plan", api().startPlan(agentId));
  const start = hasEdits(agentId) ? open("edit") : startSaved;
  const stop = () => toastOnFailure("Could not stop the plan", api().stopPlan(agentId));
  const all: [applies: boolean, Omit<Command, "group">][] = [
    [
      canBuildInParallel(agent),
      { id: "build-in-parallel", label: "Build in Parallel", icon: Workflow, run: () => buildInParallel(agent) },
    ],
    [canHavePlan(agent), { id: "write-plan", label: "Write a plan…", icon: Plus, run: open("new") }],
    [plan !== undefined, { id: "large-plan", label: "Show the plan large", icon: Maximize2, run: open("watch") }],
    [
      plan !== undefined && plan.state !== "done",
      { id: "edit-plan", label: "Edit the plan…", icon: Pencil, run: open("edit") },
    ],
    [plan?.state === "draft", { id: "start-plan", label: "Start the plan", icon: Play, run: start }],
    [plan?.state === "stopped", { id: "carry-on-plan", label: "Carry on with the plan", icon: Play, run: startSaved }],
    [
      plan !== undefined && isPlanUnderWay(plan),
      { id: "stop-plan", label: "Stop the plan", icon: CircleStop, run: stop },
    ],
  ];
  return all.filter(([applies]) => applies).map(([, command]) => ({ ...command, group }));
}

export const planFeature: Feature = { commands, Banner: PlanBanner, Overlay: PlanOverlay };
