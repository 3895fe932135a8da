import { showToast } from "@/ui/toasts";
import type { Agent, FileRef } from "@sdk";
import { create } from "zustand";
import { navigate, parseRoute } from "./route";

/** For each agent, the files that its conflicting apply was limited to. */
export const useConflictingApply = create<Record<string, FileRef[] | undefined>>(() => ({}));

/** Opens the conflict screen. An apply can wait for a turn, so a user who has moved on gets a toast instead. */
export function showConflicts({ id, title }: Agent, files: FileRef[] | undefined): void {
  useConflictingApply.setState({ [id]: files });
  const open = () => navigate({ screen: "agent", id, view: "conflicts" });
  const route = parseRoute(location.hash);
  if (route.screen === "agent" && route.id === id) {
    open();
    return;
  }
  showToast({
    level: "warning",
    title: `“${title}” conflicts with your main checkout`,
    lines: ["Nothing was applied."],
    action: { label: "Show", run: open },
  });
}
