import { useMemo, useSyncExternalStore } from "react";

export type Route = { screen: "new" | "activity" | "settings" } | { screen: "agent"; id: string; view?: "conflicts" };

export function parseRoute(hash: string): Route {
  const [, screen, id, view] = hash.split("/");
  if (screen === "agents" && id) return { screen: "agent", id, view: view === "conflicts" ? view : undefined };
  if (screen === "activity" || screen === "settings") return { screen };
  return { screen: "new" };
}

export function href(route: Route): string {
  if (route.screen === "agent") return `#/agents/${encodeURIComponent(route.id)}${route.view ? `/${route.view}` : ""}`;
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
