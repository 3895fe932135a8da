import { useAgents } from "@/state/agents";
import type { Feature } from "@/state/commands";
import { api } from "@/state/connection";
import { refreshDiskUse } from "@/state/queries";
import { showToast, toastOnFailure, withdrawToasts } from "@/ui/toasts";
import { BrushCleaning } from "lucide-react";
import { describeCleanup } from "./wording";

const run = () => toastOnFailure("Could not clean up", cleanUp());

export const cleanupFeature: Feature = {
  commands: () => [{ id: "clean-up", label: "Clean up now", group: "General", icon: BrushCleaning, run }],
};

async function cleanUp(): Promise<void> {
  const subject = "cleanup";
  showToast({ subject, level: "info", title: "Cleaning up…" });
  try {
    const result = await api().cleanup();
    const { warnings = [] } = result;
    const done = describeCleanup(result, (id) => useAgents.getState().byId.get(id)?.agent.title ?? id);
    showToast({ level: warnings.length > 0 ? "warning" : "done", title: "Cleaned up", lines: [...done, ...warnings] });
  } finally {
    withdrawToasts(subject);
    void refreshDiskUse();
  }
}
