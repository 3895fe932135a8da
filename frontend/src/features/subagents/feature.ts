import type { Feature } from "@/state/commands";
import type { Agent } from "@sdk";
import { BookmarkPlus, ScanSearch, Split } from "lucide-react";
import { open, saveAsDefinition } from "./dialogs";
import { canBeSaved, canHaveSubagents } from "./facts";
import { SubagentDialogs } from "./SubagentDialogs";

const actions = [
  {
    id: "start-subagent",
    label: "Start a subagent…",
    icon: Split,
    applies: canHaveSubagents,
    run: (parent: Agent) => open({ kind: "start", parent }),
  },
  {
    id: "start-reviewer",
    label: "Start a reviewer…",
    icon: ScanSearch,
    applies: canHaveSubagents,
    run: (parent: Agent) => open({ kind: "start", parent, definition: "correctness-reviewer" }),
  },
  {
    id: "save-definition",
    label: "Save as a definition…",
    icon: BookmarkPlus,
    applies: canBeSaved,
    run: saveAsDefinition,
  },
];

const actionsFor = (agent: Agent) =>
  actions
    .filter(({ applies }) => applies(agent))
    .map(({ id, label, icon, run }) => ({ id, label, icon, run: () => run(agent) }));

export const subagentsFeature: Feature = {
  commands: (agent) => (agent ? actionsFor(agent).map((action) => ({ ...action, group: "Parallel work" })) : []),
  agentActions: (agent) => actionsFor(agent).filter(({ id }) => id !== "start-reviewer"),
  Overlay: SubagentDialogs,
};
