import { openArtifacts } from "@/state/artifacts/artifacts";
import type { Feature } from "@/state/commands";
import { Images } from "lucide-react";
import { ArtifactDialogs } from "./ArtifactDialogs";

export const artifactsFeature: Feature = {
  commands: (agent) => [
    {
      id: "show-artifacts",
      label: "Show the artifacts",
      group: "Agent",
      icon: Images,
      run: agent && (() => openArtifacts(agent.id)),
    },
  ],
  agentActions: ({ id }) => [{ label: "Artifacts…", icon: Images, run: () => openArtifacts(id) }],
  Overlay: ArtifactDialogs,
};
