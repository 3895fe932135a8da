import { useAgents } from "@/state/agents";
import type { Feature } from "@/state/commands";
import { canMergeIntoParent, isMergedByPlan, openMerge } from "@/state/gather";
import type { MenuAction } from "@/ui/Menu";
import { toastOnFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { GitMerge, GitPullRequestArrow } from "lucide-react";
import { catchUp } from "./catchUp";
import { MergeOverlay } from "./MergeDialog";

function actions(agent: Agent | undefined): (MenuAction & { id: string })[] {
  if (!agent || !canMergeIntoParent(agent) || agent.archived) return [];
  if (isMergedByPlan(agent, useAgents.getState().byId.get(agent.parent ?? "")?.agent)) return [];
  return [
    { id: "merge-into-parent", label: "Merge into parent…", icon: GitMerge, run: () => openMerge(agent.id) },
    {
      id: "catch-up",
      label: "Catch up with parent",
      icon: GitPullRequestArrow,
      run: () => toastOnFailure(`Could not catch “${agent.title}” up`, catchUp(agent)),
    },
  ];
}

export const gatherFeature: Feature = {
  commands: (agent) => actions(agent).map((action) => ({ ...action, group: "Parallel work" })),
  agentActions: actions,
  Overlay: MergeOverlay,
};
