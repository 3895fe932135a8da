import { Badge, FilePath, LineCounts } from "@/ui/labels";
import type { FileChange } from "@sdk";
import type { ApplyState } from "./applyStates";
import { fileNotes } from "./fileNotes";
import { hasLines } from "./patches";

interface FileLabelProps {
  change: FileChange;
  state: ApplyState | undefined;
  notes?: string[];
}

export function FileLabel({ change, state, notes = [] }: FileLabelProps) {
  const allNotes = [...notes, ...fileNotes(change)].join(" · ");
  return (
    <>
      <FilePath path={change.path} />
      <span title={change.oldPath} className="min-w-0 flex-1 truncate text-left text-small text-faint">
        {change.oldPath && `renamed from ${change.oldPath}`}
      </span>
      {allNotes && <span className="flex-none text-small text-faint">{allNotes}</span>}
      {state === "applied" && <Badge accent>Applied</Badge>}
      {state === "conflict" && <span className="flex-none text-small text-needs-you">conflicts with yours</span>}
      {hasLines(change) && <LineCounts added={change.added} removed={change.removed} />}
    </>
  );
}
