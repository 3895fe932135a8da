import { bridge } from "@/state/bridge";
import type { Command, Feature } from "@/state/commands";
import { focusComposer } from "@/state/drafts";
import { panelTabs, setPanel, showPanel } from "@/state/panels";
import { prefer, usePreferences } from "@/state/preferences";
import { navigate } from "@/state/route";
import { chooseFolder } from "@/state/workspaces";
import type { Agent } from "@sdk";
import {
  FolderPlus,
  Gauge,
  Hand,
  History,
  MessageSquare,
  PanelLeft,
  PanelRight,
  PlaneLanding,
  Plus,
} from "lucide-react";
import { flushSync } from "react-dom";
import { panes } from "./panes";

export const screensFeature: Feature = { commands: (agent) => [...screenCommands(), ...paneCommands(agent)] };

function screenCommands(): Command[] {
  const group = "General";
  const { showSidebar } = usePreferences.getState();
  return [
    {
      id: "new-agent",
      label: "New agent",
      group,
      icon: Plus,
      // The first is the one shown. A browser keeps Ctrl+N for itself, unless the page is installed as an app.
      keys: bridge() ? ["Mod+N", "Mod+Alt+N"] : ["Mod+Alt+N", "Mod+N"],
      run: () => {
        navigate({ screen: "new" });
        focusComposer(); // for when that screen is already open
      },
    },
    { id: "add-workspace", label: "Add a workspace…", group, icon: FolderPlus, keys: ["Mod+O"], run: chooseFolder },
    { id: "approvals", label: "Go to Approvals", group, icon: Hand, run: () => navigate({ screen: "approvals" }) },
    {
      id: "landing",
      label: "Go to the landing queue",
      group,
      icon: PlaneLanding,
      run: () => navigate({ screen: "landing" }),
    },
    { id: "usage", label: "Go to Usage", group, icon: Gauge, run: () => navigate({ screen: "usage" }) },
    {
      id: "activity",
      label: "Go to Activity and undo",
      group,
      icon: History,
      run: () => navigate({ screen: "activity" }),
    },
    {
      id: "toggle-sidebar",
      label: showSidebar ? "Hide the sidebar" : "Show the sidebar",
      group,
      icon: PanelLeft,
      keys: ["Mod+B"],
      run: () => showOrHide(() => prefer({ showSidebar: !showSidebar })),
    },
  ];
}

function paneCommands(agent: Agent | undefined): Command[] {
  const group = "Agent";
  const open = usePreferences.getState().showPanel;
  return [
    {
      id: "show-conversation",
      label: "Go to the conversation",
      group,
      icon: MessageSquare,
      keys: ["Mod+1"],
      run: agent && (() => showConversation(agent.id)),
    },
    ...panelTabs.map((tab): Command => {
      const { label, icon, keys } = panes[tab];
      const run = agent && (() => showPanel(agent.id, tab, { action: "focus" }));
      return { id: `show-${tab}`, label: `Go to ${label}`, group, icon, keys, run };
    }),
    {
      id: "toggle-panel",
      label: open ? "Hide the panel" : "Show the panel",
      group,
      icon: PanelRight,
      keys: ["Mod+Alt+B"],
      run: agent && (() => showOrHide(() => setPanelShown(agent.id, !open))),
    },
  ];
}

function showConversation(id: string): void {
  flushSync(() => setPanel(id, { inFront: false })); // a covered field takes no focus
  focusComposer();
}

function setPanelShown(id: string, shown: boolean): void {
  prefer({ showPanel: shown });
  setPanel(id, { inFront: shown }); // a narrow tile goes by this alone
}

/** The focus may be in what goes, and the next keys would then be taken for shortcuts. */
function showOrHide(change: () => void): void {
  const focused = document.activeElement;
  flushSync(change);
  if (focused && (!focused.isConnected || focused.closest("[inert], [hidden]"))) focusComposer();
}
