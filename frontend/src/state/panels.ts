import type { Agent } from "@sdk";
import { useEffect, useEffectEvent } from "react";
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { prefer } from "./preferences";
import { navigate } from "./route";
import { storage } from "./storage";
import { useTiles } from "./tiles";

export const panelTabs = ["changes", "files", "terminal", "preview", "checks", "plan", "pull", "desktop"] as const;
export type PanelTab = (typeof panelTabs)[number];

/** What lies beside an agent's conversation. */
interface Panel {
  tab: PanelTab;
  /** In a tile too narrow for both, whether it covers the conversation. */
  inFront: boolean;
}

/** What a pane is asked to do once it is shown. Each pane names its own actions, and all know "focus". */
export interface PanelRequest {
  action?: string;
  root?: string;
  path?: string;
  line?: number;
}

export interface PaneProps {
  agent: Agent;
  /** A pane stays mounted, at its full size, while another tab covers it. */
  shown: boolean;
}

const remembered = 200;
const firstPanel: Panel = { tab: "changes", inFront: false };

const usePanels = create<{ recent: [agent: string, Panel][] }>()(
  persist(() => ({ recent: [] as [string, Panel][] }), {
    name: "spinney.panels",
    storage: createJSONStorage(() => storage),
  }),
);
const useRequest = create<{ pending?: { agentId: string; tab: PanelTab; request: PanelRequest } }>(() => ({}));

// A pane that was slow to load would pull the focus back, and take the keys that are meant for another agent.
useTiles.subscribe(({ active }, before) => {
  const asked = useRequest.getState().pending?.agentId;
  if (active !== before.active && asked === before.active) useRequest.setState({ pending: undefined });
});

function panelOf(recent: [string, Panel][], agentId: string): Panel {
  return recent.find(([id]) => id === agentId)?.[1] ?? firstPanel;
}

export function usePanel(agentId: string): Panel {
  return usePanels(({ recent }) => panelOf(recent, agentId));
}

export function setPanel(agentId: string, change: Partial<Panel>): void {
  const { recent } = usePanels.getState();
  const others = recent.filter(([id]) => id !== agentId).slice(0, remembered - 1);
  usePanels.setState({ recent: [[agentId, { ...panelOf(recent, agentId), ...change }], ...others] });
}

/** Opens an agent at one of its panes, from anywhere. */
export function showPanel(agentId: string, tab: PanelTab, request?: PanelRequest): void {
  navigate({ screen: "agent", id: agentId });
  prefer({ showPanel: true });
  setPanel(agentId, { tab, inFront: true });
  useRequest.setState({ pending: request && { agentId, tab, request } });
}

/** Hands a pane each request once, also one that was made before it had loaded. Pass no handler until it is ready. */
export function usePanelRequest(agentId: string, tab: PanelTab, handle?: (request: PanelRequest) => void): void {
  const request = useRequest(({ pending }) =>
    handle && pending?.agentId === agentId && pending.tab === tab ? pending.request : undefined,
  );
  const take = useEffectEvent((request: PanelRequest) => {
    if (useRequest.getState().pending?.request !== request) return;
    useRequest.setState({ pending: undefined });
    handle?.(request);
  });
  useEffect(() => {
    if (request) take(request);
  }, [request]);
}
