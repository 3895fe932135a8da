import { agentMenu } from "@/state/agentMenu";
import { openBeside, useTiles } from "@/state/tiles";
import { count } from "@/ui/format";
import type { MenuAction } from "@/ui/Menu";
import type { Agent } from "@sdk";
import { Columns2, SquareCheck } from "lucide-react";
import { actionsFor, phrase, sidebarOnly, type Action } from "./actions";
import { letRowsMove, selectedAgents, toggleSelected } from "./inbox";
import { perform } from "./perform";

/** A row that is selected along with others speaks for them all. */
export function rowMenu(agent: Agent): MenuAction[][] {
  const selected = selectedAgents();
  const isSelected = selected.some(({ id }) => id === agent.id);
  if (isSelected && selected.length > 1) {
    return [
      actionsFor(selected).map((action) =>
        entry(action, selected, count(selected.filter(action.applies).length, "agent")),
      ),
    ];
  }
  const { active } = useTiles.getState();
  const beside = active && active !== agent.id;
  const own = [
    ...(beside ? [{ label: "Open beside", icon: Columns2, run: () => openBeside(agent.id) }] : []),
    ...actionsFor([agent])
      .filter((action) => sidebarOnly.includes(action))
      .map((action) => entry(action, [agent])),
    { label: isSelected ? "Deselect" : "Select", icon: SquareCheck, run: () => toggleSelected(agent.id) },
  ];
  return [own, ...agentMenu(agent).map((group) => group.map(movingRows))];
}

function entry(action: Action, agents: Agent[], whom?: string): MenuAction {
  return { label: phrase(action.label, whom), icon: action.icon, run: () => perform(action, agents) };
}

function movingRows(action: MenuAction): MenuAction {
  const run = () => {
    letRowsMove();
    action.run();
  };
  return { ...action, run };
}
