import { showToast } from "@/ui/toasts";
import type { Agent, FileRef } from "@sdk";
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { navigate, parseRoute } from "./route";
import { storage } from "./storage";

/** For each agent, the files that its conflicting apply was limited to. A reload must not widen it to all. */
export const useConflictingApply = create<Record<string, FileRef[] | undefined>>()(
  persist(() => ({}), { name: "spinney.conflicting-apply", storage: createJSONStorage(() => storage) }),
);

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
