import type { MenuAction } from "@/ui/Menu";
import type { Agent } from "@sdk";
import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import { useAgents } from "./agents";
import { parseRoute } from "./route";

/** In the order in which the palette and the shortcut sheet list them. */
export const commandGroups = [
  "General",
  "Agent",
  "Sidebar",
  "Composer",
  "Review",
  "Pull request",
  "Files",
  "Terminal",
  "Preview",
  "Desktop",
  "Parallel work",
  "Tiles",
  "Settings",
] as const;
export type CommandGroup = (typeof commandGroups)[number];

/** Something that the palette, a shortcut and a native menu can all do. */
export interface Command {
  id: string;
  label: string;
  group: CommandGroup;
  icon?: LucideIcon;
  /** Each like "Mod+Shift+P". One without a modifier is left to text fields. */
  keys?: string[];
  /** Absent while it does not apply, so that the shortcut sheet can still list its keys. */
  run?: () => void;
}

/** A key that one pane handles by itself, described for the shortcut sheet. */
export interface KeyHint {
  label: string;
  group: CommandGroup;
  keys: string[];
}

/** What a feature adds to the whole window. */
export interface Feature {
  /** Asked afresh at each use, with the agent in the active tile. Those that have keys are listed even with none. */
  commands?: (agent: Agent | undefined) => Command[];
  hints?: KeyHint[];
  /** For the menu of an agent's row and header. */
  agentActions?: (agent: Agent) => MenuAction[];
  /** Shown above every agent's follow-up box. */
  Banner?: ComponentType<{ agent: Agent }>;
  /** Mounted on every screen, for its dialogs. */
  Overlay?: ComponentType;
}

let installed: Feature[] = [];
let keysOf = new Map<Feature, string[]>();

export function installFeatures(features: Feature[]): void {
  installed = features;
  keysOf = new Map(features.map((each) => [each, each.commands?.(undefined).flatMap(({ keys = [] }) => keys) ?? []]));
}

/** Asks only the feature that has the keys, so that a press that is no shortcut builds no command. */
export function commandWithKeys(arePressed: (keys: string) => boolean): Command | undefined {
  const commands = installed
    .filter((feature) => keysOf.get(feature)?.some(arePressed))
    .flatMap(({ commands }) => commands?.(openAgent()) ?? [])
    .filter(({ keys }) => keys?.some(arePressed));
  return commands.find(({ run }) => run) ?? commands[0];
}

export function openAgent(): Agent | undefined {
  const route = parseRoute(location.hash);
  return route.screen === "agent" ? useAgents.getState().byId.get(route.id)?.agent : undefined;
}

export function allCommands(): Command[] {
  const agent = openAgent();
  return installed.flatMap(({ commands }) => commands?.(agent) ?? []);
}

export function featureActions(agent: Agent): MenuAction[] {
  return installed.flatMap(({ agentActions }) => agentActions?.(agent) ?? []);
}

export function allHints(): KeyHint[] {
  return installed.flatMap(({ hints }) => hints ?? []);
}

export function findCommand(id: string): Command | undefined {
  return allCommands().find((command) => command.id === id);
}

export function runCommand(id: string): void {
  findCommand(id)?.run?.();
}
