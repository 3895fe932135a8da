import type { FileChange } from "@sdk";
import { FolderGit2 } from "lucide-react";
import type { ReactNode } from "react";
import { FileStatusIcon } from "./FileStatusIcon";
import { count } from "./format";
import { FilePath } from "./labels";
import { byRoot, rootNames } from "./roots";

interface FilesByRootProps<T> {
  label: string;
  files: T[];
  /** How many there are in all, when only the first are listed. */
  total?: number;
  note?: (file: T) => ReactNode;
}

/** Files under the names of their roots, in a box that scrolls. */
export function FilesByRoot<T extends Pick<FileChange, "root" | "path" | "status">>(props: FilesByRootProps<T>) {
  const { label, files, total = files.length, note } = props;
  const groups = byRoot(files);
  const names = rootNames([...groups.keys()]);
  return (
    <div
      role="group"
      aria-label={label}
      tabIndex={0}
      className="max-h-64 space-y-1.5 overflow-y-auto rounded-md border bg-inset px-2.5 py-2"
    >
      {[...groups].map(([root, members]) => (
        <div key={root} role="group" aria-label={names.get(root)}>
          <p title={root} className="flex h-[22px] items-center gap-2 text-small font-medium">
            <FolderGit2 className="text-faint" />
            <span className="truncate">{names.get(root)}</span>
          </p>
          {members.map((file) => (
            <p key={file.path} className="flex h-[22px] items-center gap-2 pl-[22px]">
              <FileStatusIcon status={file.status} />
              <FilePath path={file.path} />
              {note?.(file)}
            </p>
          ))}
        </div>
      ))}
      {total > files.length && <p className="text-small text-faint">and {count(total - files.length, "more file")}</p>}
    </div>
  );
}
