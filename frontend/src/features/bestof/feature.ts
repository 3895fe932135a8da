import type { Feature } from "@/state/commands";
import type { MenuAction } from "@/ui/Menu";
import type { Agent } from "@sdk";
import { Columns3, Trophy, Undo2 } from "lucide-react";
import { CandidateBanner } from "./CandidateBanner";
import { pickCandidate, showCandidates, undoPick } from "./candidates";
import { StartOverlay } from "./StartDialog";

const actions = [
  { id: "show-candidates", label: "Show all candidates", icon: Columns3, act: showCandidates, picked: undefined },
  { id: "pick-candidate", label: "Pick this candidate", icon: Trophy, act: pickCandidate, picked: false },
  { id: "undo-pick", label: "Undo the pick", icon: Undo2, act: undoPick, picked: true },
];

function actionsFor(agent: Agent | undefined): (MenuAction & { id: string })[] {
  if (!agent?.candidate) return [];
  const isPicked = agent.candidate.picked ?? false;
  return actions
    .filter(({ picked = isPicked }) => picked === isPicked)
    .map(({ id, label, icon, act }) => ({ id, label, icon, run: () => act(agent) }));
}

export const bestOfFeature: Feature = {
  commands: (agent) => actionsFor(agent).map((action) => ({ ...action, group: "Parallel work" })),
  agentActions: actionsFor,
  Banner: CandidateBanner,
  Overlay: StartOverlay,
};
