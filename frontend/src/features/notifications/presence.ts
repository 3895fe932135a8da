import { bridge } from "@/state/bridge";
import { api } from "@/state/connection";
import { parseRoute } from "@/state/route";
import { storage } from "@/state/storage";
import { shownAgents, useTiles } from "@/state/tiles";
import { reportViewer } from "@/state/viewer";
import { create } from "zustand";

const insideKey = "spinney.notifications.inside";

interface Outlets {
  /** Undefined in the desktop window, which leaves them to the daemon, and in a browser that has none. */
  permission: NotificationPermission | undefined;
  /** Whether they are toasts while this page has the focus. */
  inside: boolean;
}

function currentPermission(): Outlets["permission"] {
  return bridge() || !("Notification" in window) ? undefined : Notification.permission;
}

export const useOutlets = create<Outlets>(() => ({
  permission: currentPermission(),
  inside: storage.getItem(insideKey) === "true",
}));

export function showInside(inside: boolean): void {
  storage.setItem(insideKey, String(inside));
  useOutlets.setState({ inside });
}

export async function askPermission(): Promise<void> {
  useOutlets.setState({ permission: await Notification.requestPermission() });
}

function report(): Promise<void> {
  const { permission, inside } = useOutlets.getState();
  const route = parseRoute(location.hash);
  const tiled = route.screen === "agent" && !route.view ? shownAgents(useTiles.getState()) : [];
  // While a preview has the focus, nothing says when the user leaves. One notification too many is the lesser fault.
  const focused = document.hasFocus() && !document.hidden && !(document.activeElement instanceof HTMLIFrameElement);
  return reportViewer({
    focused,
    shown: route.screen === "agent" ? [...new Set([route.id, ...tiled])] : [],
    desktop: bridge() !== undefined,
    notifies: permission === "granted",
    inside,
  });
}

/** Keeps the daemon told until the function that it returns is called. */
export function followPresence(): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  // The permission is changed outside the page, which then gets the focus back.
  const refresh = () => setTimeout(() => useOutlets.setState({ permission: currentPermission() }));
  for (const type of ["focus", "blur", "hashchange"]) addEventListener(type, refresh, { signal });
  document.addEventListener("visibilitychange", refresh, { signal });
  for (const store of [useOutlets, useTiles])
    signal.addEventListener(
      "abort",
      store.subscribe(() => void report()),
    );
  void report();
  return () => listening.abort();
}

export async function sendTest(): Promise<"system" | "browser"> {
  await report();
  return (await api().testNotification()).shownBy;
}
