import { showToast } from "@/ui/toasts";
import { useDraggable } from "@dnd-kit/core";
import { createContext, use } from "react";
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { href, navigate } from "./route";
import { storage } from "./storage";
import { alone, placed, readColumns, tileIds, without, type Column, type Side } from "./tileLayout";

const maxTiles = 12;

interface Tiles {
  columns: Column[];
  /** The tile that takes keys and the next agent that is opened. While tiles are on screen, the address names it. */
  active: string;
  /** Whether the active tile has all the room. */
  expanded: boolean;
}

export const useTiles = create<Tiles>()(
  persist((): Tiles => ({ columns: [], active: "", expanded: false }), {
    name: "spinney.tiles",
    storage: createJSONStorage(() => storage),
    merge: (stored) => {
      const { columns, active, expanded } = Object(stored) as Record<string, unknown>;
      const usable = readColumns(columns);
      const ids = tileIds(usable);
      return { columns: usable, active: ids.find((id) => id === active) ?? ids[0] ?? "", expanded: expanded === true };
    },
  }),
);

export function tiledAgents(): string[] {
  return tileIds(useTiles.getState().columns);
}

/** The agents that can be seen while tiles are on screen. */
export function shownAgents({ columns, active, expanded }: Tiles): string[] {
  return expanded ? [active] : tileIds(columns);
}

/** Follows the address: an agent that has no tile takes the active one. */
export function showInTile(id: string): void {
  const { columns, active } = useTiles.getState();
  if (tiledAgents().includes(id)) useTiles.setState({ active: id });
  else useTiles.setState({ active: id, columns: active ? placed(columns, id, active, "centre") : [alone(id)] });
}

/** Moving between tiles leaves no trail for Back. */
export function activateTile(id: string): void {
  if (useTiles.getState().active === id) return;
  useTiles.setState({ active: id });
  location.replace(href({ screen: "agent", id }));
}

/** Gives an agent a tile at one side of another, by default the active one. */
export function openBeside(id: string, side: Side = "right", target = useTiles.getState().active): void {
  const columns = placed(useTiles.getState().columns, id, target, side);
  if (tileIds(columns).length > maxTiles) {
    showToast({ level: "warning", title: `There can be ${maxTiles} tiles at most`, lines: ["Close one first."] });
    return;
  }
  if (tileIds(columns).includes(id)) useTiles.setState({ columns, active: id, expanded: false });
  navigate({ screen: "agent", id });
}

/** Leaves the agent as it is. The last tile stays. */
export function closeTile(id: string): void {
  const before = tiledAgents();
  const place = before.indexOf(id);
  const next = before[place + 1] ?? before[place - 1];
  if (place < 0 || !next) return;
  if (useTiles.getState().active === id) activateTile(next);
  useTiles.setState(({ columns }) => ({ columns: without(columns, id), expanded: false }));
}

export const ActiveTile = createContext(true);

/** False in a tile other than the active one, where nothing may take the focus or listen to the whole window. */
export function useInActiveTile(): boolean {
  return use(ActiveTile);
}

/** Spread these on what drags an agent into a tile. It uses pointer events, which every web view passes on. */
export function useAgentDrag(from: "sidebar" | "tile", agentId: string) {
  const { setNodeRef, listeners } = useDraggable({ id: `${from}/${agentId}`, data: { agentId } });
  return { ref: setNodeRef, ...listeners };
}
