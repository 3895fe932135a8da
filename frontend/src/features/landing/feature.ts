import type { Feature } from "@/state/commands";
import { api } from "@/state/connection";
import { canLand, isInLandingQueue, landAgents } from "@/state/landing";
import type { MenuAction } from "@/ui/Menu";
import { toastOnFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { CircleStop, PlaneLanding } from "lucide-react";
import { LandDialog } from "./LandDialog";
import { LandingBanner } from "./LandingBanner";

function agentActions(agent: Agent): MenuAction[] {
  if (isInLandingQueue(agent)) {
    const run = () => toastOnFailure("Could not cancel the landing", api().cancelLanding(agent.id));
    return [{ label: "Cancel landing", icon: CircleStop, run }];
  }
  return canLand(agent) && !agent.archived
    ? [{ label: "Land…", icon: PlaneLanding, run: () => landAgents([agent]) }]
    : [];
}

export const landingFeature: Feature = {
  commands: (agent) => [
    {
      id: "land",
      label: "Land this agent…",
      group: "Parallel work",
      icon: PlaneLanding,
      run: agent && canLand(agent) ? () => landAgents([agent]) : undefined,
    },
  ],
  agentActions,
  Banner: LandingBanner,
  Overlay: LandDialog,
};
