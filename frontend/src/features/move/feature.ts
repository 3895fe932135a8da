import { useAgents } from "@/state/agents";
import type { Feature } from "@/state/commands";
import { canChangeHost, isCarried, isUnreachable, localHost } from "@/state/hostFacts";
import { moveToCloud, openMove } from "@/state/moving";
import type { MenuAction } from "@/ui/Menu";
import type { Agent } from "@sdk";
import { CircleStop, Cloud, GitFork, Laptop, Server } from "lucide-react";
import { callOff, openTakeOver } from "./actions";
import { MoveBanners } from "./MoveBanners";
import { MoveOverlay } from "./MoveOverlay";

function actions(agent: Agent | undefined): (MenuAction & { id: string })[] {
  if (!agent) return [];
  if (agent.moving && !agent.moving.committed) {
    return [{ id: "cancel-move", label: "Call the move off", icon: CircleStop, run: () => callOff(agent) }];
  }
  if (isUnreachable(agent) && isCarried(agent)) {
    return [{ id: "take-over", label: "Take over here…", icon: GitFork, run: () => openTakeOver(agent) }];
  }
  if (!canChangeHost(agent, useAgents.getState().byId.get(agent.parent ?? "")?.agent)) return [];
  return [
    agent.remote
      ? { id: "move-to-local", label: "Move to local…", icon: Laptop, run: () => void openMove(agent, localHost) }
      : { id: "move-to-cloud", label: "Move to cloud…", icon: Cloud, run: () => moveToCloud(agent) },
    { id: "move-to-host", label: "Move to a host…", icon: Server, run: () => void openMove(agent) },
  ];
}

export const moveFeature: Feature = {
  commands: (agent) => actions(agent).map((action) => ({ ...action, group: "Agent" })),
  agentActions: actions,
  Banner: MoveBanners,
  Overlay: MoveOverlay,
};
