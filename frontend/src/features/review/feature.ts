import type { Command, Feature } from "@/state/commands";
import { applyAgent, promoteAgent } from "@/state/operations";
import { showPanel } from "@/state/panels";
import type { Agent } from "@sdk";
import { ArrowUpToLine, FileInput } from "lucide-react";
import { actions } from "./actions";
import { appliesToMain } from "./applyStates";

const group = "Review";

function commands(open: Agent | undefined): Command[] {
  const agent = open && !open.discarded && open.checkouts.length > 0 ? open : undefined;
  const isolated = agent && appliesToMain(agent) ? agent : undefined;
  return [
    {
      id: "promote",
      label: "Promote",
      group,
      icon: ArrowUpToLine,
      keys: ["Mod+Shift+Enter"],
      run: isolated && (() => void promoteAgent(isolated)),
    },
    { id: "apply", label: "Apply", group, icon: FileInput, run: isolated && (() => void applyAgent(isolated)) },
    ...actions.flatMap(({ id, label, icon, keys }): Command[] => {
      const run = agent && (() => showPanel(agent.id, "changes", { action: id }));
      return icon ? [{ id, label, group, icon, keys, run }] : [];
    }),
  ];
}

export const reviewFeature: Feature = {
  commands,
  hints: actions.flatMap(({ label, paneKeys }) => (paneKeys ? [{ label, group, keys: paneKeys }] : [])),
};
