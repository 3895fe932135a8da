import { count } from "@/ui/format";
import { showToast } from "@/ui/toasts";
import { api } from "./connection";

/** Undoes an operation and says what came of it. */
export async function undoOperation(id: string): Promise<void> {
  const { fileCount, warnings = [] } = await api().undo(id);
  showToast({
    level: warnings.length > 0 ? "warning" : "done",
    title: `Undid the changes to ${count(fileCount, "file")}`,
    lines: warnings,
  });
}
