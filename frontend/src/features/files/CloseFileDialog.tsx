import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { nameOf } from "./paths";
import { dropUnsaved, save, useSaving } from "./saving";
import { keyOf, type Unsaved } from "./unsaved";

interface CloseFileDialogProps {
  unsaved: Unsaved;
  /** A save that fails leaves the file open, where the reason is shown. */
  onDone: (close: boolean) => void;
}

export function CloseFileDialog({ unsaved, onDone }: CloseFileDialogProps) {
  const { agentId, file } = unsaved;
  const saving = useSaving((all) => all[keyOf(agentId, file)]?.underWay !== undefined);
  const drop = () => {
    dropUnsaved(unsaved);
    onDone(true);
  };
  return (
    <Dialog
      title={`Save ${nameOf(file.path)}?`}
      description="It has edits that are not saved."
      onClose={() => onDone(false)}
      onSubmit={() => void save(agentId, file).then(onDone)}
      actions={
        <>
          <Button className="mr-auto" disabled={saving} onClick={drop}>
            Drop my edits
          </Button>
          <Button onClick={() => onDone(false)}>Cancel</Button>
          <Button autoFocus type="submit" look="primary" busy={saving}>
            Save
          </Button>
        </>
      }
    />
  );
}
