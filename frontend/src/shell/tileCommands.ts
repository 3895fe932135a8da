import { needsYou } from "@/state/agentFacts";
import { allAgents } from "@/state/agents";
import type { Command, Feature } from "@/state/commands";
import { alone, moved, type Direction } from "@/state/tileLayout";
import { activateTile, closeTile, openBeside, showInTile, tiledAgents, useTiles } from "@/state/tiles";
import type { Agent } from "@sdk";
import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Columns2, Maximize2, Rows2, Square, X } from "lucide-react";
import { flushSync } from "react-dom";

const group = "Tiles";

export const tilesFeature: Feature = {
  commands: (agent) => [...splitCommands(agent), ...tileCommands(tiledAgents().length > 1 ? agent?.id : undefined)],
  hints: [{ group, label: "Move a tile, from its grip", keys: ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"] }],
};

function untiledAgents(): Agent[] {
  const tiled = tiledAgents();
  return allAgents().filter(({ id, archived }) => !archived && !tiled.includes(id));
}

/** The agent without a tile that most wants one: one that needs you, or else the latest to change. */
export function nextToTile(): Agent | undefined {
  return untiledAgents().sort(
    (a, b) => Number(needsYou(b)) - Number(needsYou(a)) || Date.parse(b.statusAt) - Date.parse(a.statusAt),
  )[0];
}

function addTile(side: Direction): void {
  const next = nextToTile();
  if (next) openBeside(next.id, side);
}

function splitCommands(agent: Agent | undefined): Command[] {
  const applies = agent && untiledAgents().length > 0;
  return [
    {
      id: "split-right",
      label: "Add a tile on the right",
      group,
      icon: Columns2,
      keys: ["Mod+\\"],
      run: applies ? () => addTile("right") : undefined,
    },
    {
      id: "split-down",
      label: "Add a tile below",
      group,
      icon: Rows2,
      keys: ["Mod+Shift+\\"],
      run: applies ? () => addTile("bottom") : undefined,
    },
  ];
}

function tileCommands(id: string | undefined): Command[] {
  const act = (run: (id: string) => void) => (id ? () => keepingFocus(() => run(id)) : undefined);
  const move = (direction: Direction) => act((id) => moveTile(id, direction));
  const { expanded } = useTiles.getState();
  return [
    { id: "next-tile", label: "Next tile", group, icon: ArrowRight, keys: ["F6"], run: act((id) => step(id, 1)) },
    {
      id: "previous-tile",
      label: "Previous tile",
      group,
      icon: ArrowLeft,
      keys: ["Shift+F6"],
      run: act((id) => step(id, -1)),
    },
    {
      id: "expand-tile",
      label: expanded ? "Show all tiles" : "Expand this tile",
      group,
      icon: Maximize2,
      keys: ["Mod+Shift+M"],
      run: act(toggleExpanded),
    },
    {
      id: "move-tile-left",
      label: "Move this tile left",
      group,
      icon: ArrowLeft,
      keys: ["Mod+Shift+["],
      run: move("left"),
    },
    {
      id: "move-tile-right",
      label: "Move this tile right",
      group,
      icon: ArrowRight,
      keys: ["Mod+Shift+]"],
      run: move("right"),
    },
    { id: "move-tile-up", label: "Move this tile up", group, icon: ArrowUp, keys: ["Mod+Alt+["], run: move("top") },
    {
      id: "move-tile-down",
      label: "Move this tile down",
      group,
      icon: ArrowDown,
      keys: ["Mod+Alt+]"],
      run: move("bottom"),
    },
    { id: "close-tile", label: "Close this tile", group, icon: X, keys: ["Mod+Alt+W"], run: act(closeTile) },
    {
      id: "close-other-tiles",
      label: "Close the other tiles",
      group,
      icon: Square,
      run: act((id) => useTiles.setState({ columns: [alone(id)], expanded: false })),
    },
  ];
}

/** Opens an agent. One that has a tile takes the focus as a new tile does, or what is typed would go to the last one. */
export function enterTile(id: string): void {
  if (useTiles.getState().active !== id && tiledAgents().includes(id)) keepingFocus(() => showInTile(id));
  else showInTile(id);
}

function step(id: string, by: number): void {
  const ids = tiledAgents();
  activateTile(ids.at((ids.indexOf(id) + by) % ids.length) ?? id);
}

export function toggleExpanded(): void {
  useTiles.setState(({ expanded }) => ({ expanded: !expanded }));
}

export function moveTile(id: string, direction: Direction): void {
  useTiles.setState(({ columns }) => ({ columns: moved(columns, id, direction), expanded: false }));
}

/** Leaves the focus in the active tile. An element loses it when its tile moves in the page. */
export function keepingFocus(change: () => void): void {
  const before = document.activeElement;
  flushSync(change);
  const tile = document.querySelector<HTMLElement>("[data-tile][aria-current]");
  if (!tile) return;
  const kept = before instanceof HTMLElement && tile.contains(before) ? before : undefined;
  (kept ?? tile.querySelector<HTMLElement>("[data-composer]:not([inert] *)") ?? tile).focus();
}
