import { useAgents } from "@/state/agents";
import type { Command, Feature } from "@/state/commands";
import { canChangeHost, isCarried, isUnreachable, localHost } from "@/state/hostFacts";
import { moveToCloud, openMove } from "@/state/moving";
import type { MenuAction } from "@/ui/Menu";
import type { Agent } from "@sdk";
import { CircleStop, Cloud, GitFork, Laptop, Server } from "lucide-react";
import { callOff, openTakeOver } from "./actions";
import { MoveBanners } from "./MoveBanners";
import { MoveOverlay } from "./MoveOverlay";

/** One with no `run` does not apply now. It keeps its place in the native menu. */
function commands(agent: Agent | undefined): (Command & Pick<MenuAction, "icon">)[] {
  const when = (applies: (agent: Agent) => unknown, act: (agent: Agent) => unknown) =>
    agent && applies(agent) ? () => void act(agent) : undefined;
  const toCloud = when((a) => mayMove(a) && !a.remote, moveToCloud);
  const toLocal = when(
    (a) => mayMove(a) && a.remote,
    (a) => openMove(a, localHost),
  );
  const group = "Agent";
  return [
    { id: "move-to-cloud", label: "Move to cloud…", group, icon: Cloud, run: toCloud },
    { id: "move-to-local", label: "Move to local…", group, icon: Laptop, run: toLocal },
    { id: "move-to-host", label: "Move to a host…", group, icon: Server, run: when(mayMove, openMove) },
    { id: "cancel-move", label: "Call the move off", group, icon: CircleStop, run: when(mayCallOff, callOff) },
    { id: "take-over", label: "Take over here…", group, icon: GitFork, run: when(mayTakeOver, openTakeOver) },
  ];
}

const mayCallOff = ({ moving }: Agent) => moving !== undefined && !moving.committed;
const mayTakeOver = (agent: Agent) => !mayCallOff(agent) && isUnreachable(agent) && isCarried(agent);

function mayMove(agent: Agent): boolean {
  const parent = useAgents.getState().byId.get(agent.parent ?? "")?.agent;
  return !mayCallOff(agent) && !mayTakeOver(agent) && canChangeHost(agent, parent);
}

export const moveFeature: Feature = {
  commands,
  agentActions: (agent) => commands(agent).flatMap(({ label, icon, run }) => (run ? [{ label, icon, run }] : [])),
  Banner: MoveBanners,
  Overlay: MoveOverlay,
};
