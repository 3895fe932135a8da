import { bridge, onBridgeEvent, type MenuBar } from "@/state/bridge";
import { allCommands, runCommand, type Feature } from "@/state/commands";
import { useConnection } from "@/state/connection";
import { usePreferences } from "@/state/preferences";
import { storage } from "@/state/storage";
import { onMac } from "@/ui/keys";
import { PanelTop } from "lucide-react";
import { menuLayout } from "./menuLayout";

const hiddenKey = "spinney.menuBar.hidden";
const colourTokens = ["sidebar", "raised", "selected", "line", "ink", "soft", "faint"];

let hidden = storage.getItem(hiddenKey) !== null;
let shown = "";
let showing: Promise<unknown> = Promise.resolve();

function toggleBar(): void {
  hidden = !hidden;
  if (hidden) storage.setItem(hiddenKey, "yes");
  else storage.removeItem(hiddenKey);
  showMenus();
}

export const menusFeature: Feature = {
  commands: () => {
    const label = hidden ? "Show the menu bar" : "Hide the menu bar";
    return bridge() && !onMac
      ? [{ id: "toggle-menu-bar", label, group: "General", icon: PanelTop, run: toggleBar }]
      : [];
  },
};

/** Fills the desktop window's menus from the commands, and runs the one that is chosen. */
export function connectMenus(): void {
  if (!bridge()) return;
  onBridgeEvent("spinney:menu", (id) => inDialog() || runCommand(id));
  const soon = () => setTimeout(showMenus);
  // Nothing says when a command comes to apply. But to reach a menu, the pointer or the focus must leave the page.
  document.documentElement.addEventListener("mouseleave", showMenus);
  for (const type of ["blur", "focus", "hashchange"]) addEventListener(type, soon);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", soon);
  usePreferences.subscribe(soon);
  useConnection.subscribe(soon);
  showMenus();
}

/** As with keys, no command may change the screen under a dialog. */
function inDialog(): boolean {
  return document.querySelector("[role=dialog]") !== null;
}

function showMenus(): void {
  const bar: MenuBar = { menus: hidden ? [] : describeMenus(), colours: themeColours() };
  if (JSON.stringify(bar) === shown) return;
  shown = JSON.stringify(bar);
  const show = () => bridge()?.SetMenu(bar);
  showing = showing.then(show, show); // the window would run two calls in any order
}

function describeMenus(): MenuBar["menus"] {
  const commands = new Map(allCommands().map((command) => [command.id, command]));
  const usable = !inDialog();
  const describe = (id: string) => {
    const command = commands.get(id);
    if (!command) return [];
    return [{ id, label: command.label, keys: command.keys?.[0], enabled: usable && command.run !== undefined }];
  };
  return Object.entries(menuLayout).map(([label, groups]) => ({
    label,
    items: groups
      .map((ids) => ids.flatMap(describe))
      .filter((items) => items.length > 0)
      .flatMap((items, index) => (index > 0 ? [{}, ...items] : items)),
  }));
}

/** A token holds both themes' colours, and only an element can say which applies. */
function themeColours(): Record<string, string> {
  const probe = document.head.appendChild(document.createElement("meta"));
  const colours = colourTokens.map((name) => {
    probe.style.color = `var(--color-${name})`;
    return [name, getComputedStyle(probe).color] as const;
  });
  probe.remove();
  return Object.fromEntries(colours);
}
