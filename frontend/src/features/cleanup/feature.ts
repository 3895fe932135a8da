import { useAgents } from "@/state/agents";
import type { Feature } from "@/state/commands";
import { api } from "@/state/connection";
import { refreshDiskUse } from "@/state/queries";
import { showToast, toastOnFailure, withdrawToasts } from "@/ui/toasts";
import { BrushCleaning, Trash2 } from "lucide-react";
import { askToEmptyTrash, TrashOverlay } from "./TrashOverlay";
import { describeCleanup } from "./wording";

const run = () => toastOnFailure("Could not clean up", cleanUp());
const emptyTrash = () => toastOnFailure("Could not measure the trash", askToEmptyTrash());

export const cleanupFeature: Feature = {
  commands: () => [
    { id: "clean-up", label: "Clean up now", group: "General", icon: BrushCleaning, run },
    { id: "empty-trash", label: "Empty the trash…", group: "General", icon: Trash2, run: emptyTrash },
  ],
  Overlay: TrashOverlay,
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
