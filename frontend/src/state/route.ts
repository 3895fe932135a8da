import { useMemo, useSyncExternalStore } from "react";

export const settingsTabs = [
  "general",
  "harnesses",
  "hosts",
  "forges",
  "parallel",
  "limits",
  "safety",
  "storage",
] as const;
export type SettingsTab = (typeof settingsTabs)[number];

/** What can fill an agent's tile in place of its conversation. */
const agentViews = ["conflicts", "best-of"] as const;
export type AgentView = (typeof agentViews)[number];

export type Route =
  | { screen: "new" | "activity" | "approvals" | "usage" | "landing" }
  | { screen: "settings"; tab?: SettingsTab }
  | { screen: "agent"; id: string; view?: AgentView };

export function parseRoute(hash: string): Route {
  const [, screen, id, view] = hash.split("/");
  if (screen === "agents" && id) return { screen: "agent", id, view: agentViews.find((each) => each === view) };
  if (screen === "settings") return { screen, tab: settingsTabs.find((tab) => tab === id) };
  if (screen === "activity" || screen === "approvals" || screen === "usage" || screen === "landing") return { screen };
  return { screen: "new" };
}

export function href(route: Route): string {
  if (route.screen === "agent") return `#/agents/${encodeURIComponent(route.id)}${route.view ? `/${route.view}` : ""}`;
  if (route.screen === "settings" && route.tab) return `#/settings/${route.tab}`;
  return route.screen === "new" ? "#/" : `#/${route.screen}`;
}

export function navigate(route: Route): void {
  location.hash = href(route);
}

function subscribe(onChange: () => void): () => void {
  addEventListener("hashchange", onChange);
  return () => removeEventListener("hashchange", onChange);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parseRoute(hash), [hash]);
}
