import { api } from "@/state/connection";
import { refreshDiskUse } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { Dialog } from "@/ui/Dialog";
import { count, formatBytes } from "@/ui/format";
import { Problem } from "@/ui/Problem";
import { showToast } from "@/ui/toasts";
import { Warnings } from "@/ui/Warnings";
import type { TrashUse } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

export function EmptyTrashDialog({ trash, onClose }: { trash: TrashUse[]; onClose: () => void }) {
  const [includeUnsaved, setIncludeUnsaved] = useState(false);
  const onlyCopies = trash.filter(({ unsaved }) => unsaved?.length);
  const doomed = trash.filter((use) => includeUnsaved || !onlyCopies.includes(use));
  const empty = useMutation({
    mutationFn: () => api().emptyTrash(includeUnsaved),
    onSuccess: ({ trashEmptied, warnings = [] }) => {
      const title = `Deleted ${count(trashEmptied, "folder")} from the trash`;
      showToast({ level: warnings.length > 0 ? "warning" : "done", title, lines: warnings });
      onClose();
    },
    onSettled: () => void refreshDiskUse(),
  });
  return (
    <Dialog
      title="Empty the trash"
      description="This cannot be undone. Discarded agents can still be restored, but without their ignored files, such as .env and node_modules."
      busy={empty.isPending}
      onClose={onClose}
      onSubmit={empty.mutate}
      actions={
        <>
          <Button autoFocus onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" look="danger" disabled={doomed.length === 0 || empty.isPending}>
            Delete {formatBytes(doomed.reduce((sum, { bytes }) => sum + bytes, 0))} for good
          </Button>
        </>
      }
    >
      <Warnings
        warnings={onlyCopies.map(
          ({ title, unsaved = [] }) => `The trash of “${title}” is the only copy of: ${unsaved.join(", ")}`,
        )}
      />
      {onlyCopies.length > 0 && (
        <label className="flex items-center gap-1">
          <Checkbox label="Delete these only copies too" checked={includeUnsaved} onChange={setIncludeUnsaved} />
          Delete these only copies too
        </label>
      )}
      <Problem error={empty.error} />
    </Dialog>
  );
}
