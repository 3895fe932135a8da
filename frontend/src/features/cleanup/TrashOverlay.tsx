import { api } from "@/state/connection";
import { showToast, withdrawToasts } from "@/ui/toasts";
import type { TrashUse } from "@sdk";
import { create } from "zustand";
import { EmptyTrashDialog } from "./EmptyTrashDialog";

const useTrash = create<{ trash?: TrashUse[] }>(() => ({}));

/** Measures the trash first, since the dialog says what would be lost. */
export async function askToEmptyTrash(): Promise<void> {
  const subject = "trash";
  showToast({ subject, level: "info", title: "Measuring the trash…" });
  const { trash } = await api()
    .diskUse()
    .finally(() => withdrawToasts(subject));
  if (trash.length > 0) useTrash.setState({ trash });
  else showToast({ level: "info", title: "The trash is empty" });
}

export function TrashOverlay() {
  const { trash } = useTrash();
  return trash && <EmptyTrashDialog trash={trash} onClose={() => useTrash.setState({ trash: undefined })} />;
}
