import { releaseRead, useAgents } from "@/state/agents";
import { installFeatures } from "@/state/commands";
import { useConnection } from "@/state/connection";
import { isLoginLink } from "@/state/login";
import { usePreferences } from "@/state/preferences";
import { href, parseRoute } from "@/state/route";
import { without } from "@/state/tileLayout";
import { showInTile, tiledAgents, useTiles } from "@/state/tiles";
import { features } from "./features";
import { listenToKeys } from "./keyboard";
import { connectNative } from "./native";
import { enterTile } from "./tileCommands";

/** Joins the app to what surrounds the page: its theme, keyboard, address and native window. */
export function connectWindow(): void {
  if (/Linux(?!.*Chrome).*AppleWebKit/.test(navigator.userAgent)) document.documentElement.dataset.engine = "webkitgtk";
  showTheme();
  usePreferences.subscribe(showTheme);
  installFeatures(features);
  listenToKeys();
  // These listen before React does, so that no frame shows the address and the tiles at odds.
  addEventListener("hashchange", () => (isLoginLink(location.hash) ? location.reload() : followAddress(enterTile)));
  useConnection.subscribe(({ loaded }, before) => loaded && !before.loaded && restoreTiles());
  addEventListener("blur", () => releaseRead(addressedAgent()));
  connectNative();
}

function showTheme(): void {
  document.documentElement.dataset.theme = usePreferences.getState().theme;
}

function addressedAgent(): string | undefined {
  const route = parseRoute(location.hash);
  return route.screen === "agent" ? route.id : undefined;
}

function followAddress(show: (id: string) => void): void {
  const id = addressedAgent();
  if (id) show(id);
}

/** Opens where the last window left off, less the agents that this daemon does not know. */
function restoreTiles(): void {
  const known = useAgents.getState().byId;
  const { columns, active } = useTiles.getState();
  const gone = tiledAgents().filter((id) => !known.has(id));
  useTiles.setState({ columns: gone.reduce(without, columns) });
  const id = known.has(active) ? active : (tiledAgents()[0] ?? "");
  useTiles.setState({ active: id });
  if (tiledAgents().length > 1 && parseRoute(location.hash).screen === "new") {
    location.replace(href({ screen: "agent", id }));
  }
  followAddress(showInTile);
}
