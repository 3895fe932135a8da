import { Button, IconButton } from "@/ui/Button";
import { copyText } from "@/ui/Copy";
import { Dialog } from "@/ui/Dialog";
import { Problem } from "@/ui/Problem";
import type { CheckCommand, ProjectChecks } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Copy, Plus, X } from "lucide-react";
import { useState } from "react";
import { asProjectFile } from "./rows";

interface EditChecksProps {
  project: ProjectChecks;
  rootName: string;
  save: (checks: CheckCommand[]) => Promise<void>;
  onClose: () => void;
}

const field = "field h-[30px]";

export function EditChecksDialog({ project: { approved, suggested }, rootName, save, onClose }: EditChecksProps) {
  const [rows, setRows] = useState(approved.length > 0 ? approved : (suggested ?? [{ name: "test", command: "" }]));
  const filled = rows.filter(({ name, command }) => name.trim() || command.trim());
  const saving = useMutation({ mutationFn: () => save(filled), onSuccess: onClose });
  return (
    <Dialog
      title={`Checks of ${rootName}`}
      description={
        <>
          Each passes if its command exits with 0. Spinney keeps these for you alone. To share them, put them in{" "}
          <code className="text-small">.spinney/project.json</code>.
        </>
      }
      busy
      onClose={onClose}
      onSubmit={saving.mutate}
      actions={
        <>
          <Button
            look="quiet"
            icon={Copy}
            className="mr-auto"
            disabled={filled.length === 0}
            onClick={() => copyText("checks", asProjectFile(filled))}
          >
            Copy as JSON
          </Button>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" busy={saving.isPending}>
            Save
          </Button>
        </>
      }
    >
      <div className="space-y-2">
        {rows.map((row, index) => (
          <div key={index} className="grid grid-cols-[7rem_1fr_auto] items-center gap-1.5">
            <input
              autoFocus={!row.name}
              aria-label={`Name of check ${index + 1}`}
              placeholder="Name"
              spellCheck={false}
              className={field}
              value={row.name}
              onChange={({ target }) => setRows(rows.with(index, { ...row, name: target.value }))}
            />
            <input
              autoFocus={index === 0 && Boolean(row.name)}
              aria-label={`Command of check ${index + 1}`}
              placeholder="npm test"
              spellCheck={false}
              className={`${field} font-mono text-small`}
              value={row.command}
              onChange={({ target }) => setRows(rows.with(index, { ...row, command: target.value }))}
            />
            <IconButton
              icon={X}
              label={`Remove check ${index + 1}`}
              onClick={() => setRows(rows.toSpliced(index, 1))}
            />
          </div>
        ))}
        <Button small icon={Plus} onClick={() => setRows([...rows, { name: "", command: "" }])}>
          Another check
        </Button>
      </div>
      <Problem error={saving.error} />
    </Dialog>
  );
}
