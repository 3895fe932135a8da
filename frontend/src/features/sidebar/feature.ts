import { needsYou } from "@/state/agentFacts";
import type { Command, Feature } from "@/state/commands";
import { usePreferences } from "@/state/preferences";
import { navigate } from "@/state/route";
import { useStarts } from "@/state/starts";
import { count } from "@/ui/format";
import { showToast, withdrawToasts } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { ArrowDown, ArrowUp, Hand, Layers, ListChecks, ListFilter, PanelLeft, Undo2 } from "lucide-react";
import { actionsFor, phrase, sidebarOnly } from "./actions";
import { noFilter } from "./filter";
import { agentsIn, neighbour, sidebarRows, stateOf, stopsIn } from "./groups";
import { currentRows, currentView, focusList, groupAgentsBy, select, selectedAgents, showFilter } from "./inbox";
import { listHints } from "./listKeys";
import { perform, usePerforming } from "./perform";
import { SidebarOverlay } from "./SidebarOverlay";

const group = "Sidebar";

export const sidebarFeature: Feature = {
  commands: (agent) => [...movingCommands(agent), ...listCommands(), ...actionCommands(agent)],
  hints: listHints,
  Overlay: SidebarOverlay,
};

function movingCommands(agent: Agent | undefined): Command[] {
  const step = (by: 1 | -1) => () => open(neighbour(stopsIn(currentRows()), agent?.id, by));
  return [
    {
      id: "next-needs-you",
      label: "Go to the next agent that needs you",
      group,
      icon: Hand,
      keys: ["Mod+J", "N"],
      run: () => goToNeeding(agent),
    },
    { id: "previous-agent", label: "Previous agent", group, icon: ArrowUp, keys: ["Mod+["], run: step(-1) },
    { id: "next-agent", label: "Next agent", group, icon: ArrowDown, keys: ["Mod+]"], run: step(1) },
    {
      id: "focus-sidebar",
      label: "Go to the list of agents",
      group,
      icon: PanelLeft,
      keys: ["Mod+Shift+E"],
      run: () => focusList(agent?.id),
    },
  ];
}

function listCommands(): Command[] {
  const other = usePreferences.getState().groupBy === "state" ? "workspace" : "state";
  const selectAll = () => {
    select(agentsIn(currentRows()));
    focusList();
  };
  return [
    { id: "filter-agents", label: "Filter agents…", group, icon: ListFilter, keys: ["Mod+Shift+L"], run: showFilter },
    { id: "group-agents", label: `Group agents by ${other}`, group, icon: Layers, run: () => groupAgentsBy(other) },
    { id: "select-agents", label: "Select all listed agents", group, icon: ListChecks, run: selectAll },
    {
      id: "undo-in-sidebar",
      label: "Undo the last action in the sidebar",
      group,
      icon: Undo2,
      run: usePerforming.getState().undo,
    },
  ];
}

/** For the selection. With none, the open agent gets those that its own menu lacks. */
function actionCommands(agent: Agent | undefined): Command[] {
  const selected = selectedAgents();
  const agents = selected.length > 0 || !agent ? selected : [agent];
  const whom = selected.length > 0 ? count(selected.length, "selected agent") : "this agent";
  return actionsFor(agents)
    .filter((action) => selected.length > 0 || sidebarOnly.includes(action))
    .map((action) => ({
      id: `${action.id}-agents`,
      label: phrase(action.label, whom),
      group,
      icon: action.icon,
      run: () => perform(action, agents),
    }));
}

function open(agent: Agent | undefined): void {
  if (!agent) return;
  const folded = agent.candidate && !needsYou(agent) && !agentsIn(currentRows()).includes(agent);
  navigate({ screen: "agent", id: agent.id, view: folded ? "best-of" : undefined });
}

/** Goes down the list and round, and also finds those that a filter or a folded group hides. */
function goToNeeding(current: Agent | undefined): void {
  const all = stopsIn(sidebarRows({ ...currentView(), filter: noFilter, collapsed: [] }));
  const next = neighbour(all.filter(needsYou), current?.id, 1);
  const subject = "next agent";
  withdrawToasts(subject);
  if (next && next.id !== current?.id) {
    open(next);
    return;
  }
  if (useStarts.getState().starts.some(({ failure }) => failure)) {
    navigate({ screen: "new" });
    return;
  }
  const ready = all.filter(
    (agent) => agent.id !== current?.id && !agent.parent && stateOf(agent, false) === "Ready for review",
  );
  showToast({
    subject,
    level: "info",
    title: next ? "No other agent needs you" : "No agent needs you",
    lines: ready.length > 0 ? [`${count(ready.length, "agent is", "agents are")} ready for review.`] : [],
    action: ready.length > 0 ? { label: "Review", run: () => open(ready[0]) } : undefined,
  });
}
