import { agentMenu } from "@/state/agentMenu";
import { canLand, landAgents } from "@/state/landing";
import { openBeside, useTiles } from "@/state/tiles";
import { count } from "@/ui/format";
import type { MenuAction } from "@/ui/Menu";
import type { Agent } from "@sdk";
import { Columns2, PlaneLanding, SquareCheck } from "lucide-react";
import { actionsFor, phrase, sidebarOnly, type Action } from "./actions";
import { letRowsMove, selectedAgents, toggleSelected } from "./inbox";
import { perform } from "./perform";

/** A row that is selected along with others speaks for them all. */
export function rowMenu(agent: Agent): MenuAction[][] {
  const selected = selectedAgents();
  const isSelected = selected.some(({ id }) => id === agent.id);
  if (isSelected && selected.length > 1) {
    const landing = selected.filter(canLand).length;
    const land = { label: `Land ${count(landing, "agent")}…`, icon: PlaneLanding, run: () => landAgents(selected) };
    return [...(landing > 0 ? [[land]] : []), menuForAll(selected, "agent")];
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

export function menuForAll(agents: Agent[], noun: string): MenuAction[] {
  return actionsFor(agents).map((action) => entry(action, agents, count(agents.filter(action.applies).length, noun)));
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
