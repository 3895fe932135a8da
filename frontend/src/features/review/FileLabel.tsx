import { FilePath, LineCounts } from "@/ui/labels";
import type { FileChange } from "@sdk";
import { fileNotes } from "./fileNotes";
import { hasLines } from "./patches";

export function FileLabel({ change, notes = [] }: { change: FileChange; notes?: string[] }) {
  const allNotes = [...notes, ...fileNotes(change)].join(" · ");
  return (
    <>
      <FilePath path={change.path} />
      <span title={change.oldPath} className="min-w-0 flex-1 truncate text-left text-small text-faint">
        {change.oldPath && `renamed from ${change.oldPath}`}
      </span>
      {allNotes && <span className="flex-none text-small text-faint">{allNotes}</span>}
      {hasLines(change) && <LineCounts added={change.added} removed={change.removed} />}
    </>
  );
}
