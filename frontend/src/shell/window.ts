import { needsYou } from "@/state/agentFacts";
import { releaseRead, useAgents } from "@/state/agents";
import { bridge, onBridgeEvent } from "@/state/bridge";
import { isLoginLink } from "@/state/login";
import { usePreferences } from "@/state/preferences";
import { navigate, parseRoute } from "@/state/route";
import { chooseFolder } from "@/state/workspaces";
import { isShortcut } from "@/ui/keys";

const commands: Record<string, () => void> = {
  "new-agent": () => {
    navigate({ screen: "new" });
    document.querySelector<HTMLElement>("main textarea")?.focus(); // for when that screen is already open
  },
  "add-workspace": chooseFolder,
  settings: () => navigate({ screen: "settings" }),
};
const shortcuts: Record<string, string> = { n: "new-agent", ",": "settings" };

/** Joins the app to what surrounds the page: its title, theme, keyboard, address and native menu. */
export function connectWindow(): void {
  if (/Linux(?!.*Chrome).*AppleWebKit/.test(navigator.userAgent)) document.documentElement.dataset.engine = "webkitgtk";
  showTheme();
  usePreferences.subscribe(showTheme);
  useAgents.subscribe(showTitle);
  addEventListener("keydown", runShortcut);
  addEventListener("hashchange", () => isLoginLink(location.hash) && location.reload());
  addEventListener("blur", () => {
    const route = parseRoute(location.hash);
    releaseRead(route.screen === "agent" ? route.id : undefined);
  });

  onBridgeEvent("spinney:menu", (command) => commands[command]?.());
  onBridgeEvent("spinney:open-agent", openAgent);
  void bridge()?.InitialAgent().then(openAgent);
}

function showTheme(): void {
  document.documentElement.dataset.theme = usePreferences.getState().theme;
}

function showTitle(): void {
  const waiting = [...useAgents.getState().byId.values()].filter(({ agent }) => needsYou(agent)).length;
  const title = waiting > 0 ? `(${waiting}) Spinney` : "Spinney";
  if (title === document.title) return;
  document.title = title;
  window.runtime?.WindowSetTitle(title);
}

function runShortcut(event: KeyboardEvent): void {
  if (!isShortcut(event)) return;
  const command = event.altKey ? event.code === "KeyN" && "new-agent" : shortcuts[event.key];
  if (!command) return;
  event.preventDefault();
  commands[command]?.();
}

function openAgent(id: string): void {
  if (id) navigate({ screen: "agent", id });
}
