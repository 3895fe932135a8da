import { Checkbox } from "@/ui/Checkbox";
import { FileStatusIcon } from "@/ui/FileStatusIcon";
import { count } from "@/ui/format";
import { Badge } from "@/ui/labels";
import type { Checkout } from "@sdk";
import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { Folder, FolderGit2 } from "lucide-react";
import { useMemo, useRef } from "react";
import { FileLabel } from "./FileLabel";
import { listRows, type ListRow } from "./listRows";
import type { ReviewFile } from "./loadReview";
import type { Applying } from "./useApplying";

interface FileListProps {
  checkouts: Checkout[];
  files: ReviewFile[];
  applying: Applying | undefined;
  onPick: (id: string) => void;
}

export function FileList({ checkouts, files, applying, onPick }: FileListProps) {
  const rows = useMemo(() => listRows(checkouts, files), [checkouts, files]);
  const grouped = checkouts.length > 1;
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 26,
    paddingStart: 4,
    paddingEnd: 4,
    overscan: 8,
  });
  return (
    <nav
      ref={scroller}
      aria-label="Changed files"
      className={clsx(
        "flex-none overflow-y-auto border-t px-2",
        grouped ? "max-h-[min(278px,31vh)]" : "max-h-[min(174px,22vh)]",
      )}
    >
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start, size }) => {
          const row = rows[index];
          if (!row) return null;
          return (
            <div key={row.key} className="absolute flex w-full items-center" style={{ top: start, height: size }}>
              {applying && (
                <Choose
                  applying={applying}
                  name={row.kind === "root" ? `all of ${row.name}` : row.file.change.path}
                  files={row.kind === "root" ? row.files : [row.file]}
                />
              )}
              {row.kind === "root" ? (
                <RootHeading row={row} />
              ) : (
                <button
                  type="button"
                  onClick={() => onPick(row.file.id)}
                  className={clsx(
                    "flex h-full min-w-0 flex-1 items-center gap-2 rounded-md px-2 hover:bg-hover",
                    grouped && "pl-[30px]",
                  )}
                >
                  <FileStatusIcon status={row.file.change.status} />
                  <FileLabel change={row.file.change} state={applying?.states.get(row.file.id)} />
                </button>
              )}
            </div>
          );
        })}
      </div>
    </nav>
  );
}

function RootHeading({ row: { key, name, notIsolated, files } }: { row: ListRow & { kind: "root" } }) {
  const Icon = notIsolated ? Folder : FolderGit2;
  const size = files.length > 0 ? count(files.length, "file") : "No changes";
  return (
    <h3 title={key} className="flex min-w-0 flex-1 items-center gap-2 px-2 text-small">
      <Icon className="text-faint" />
      <span className="truncate font-semibold">{name}</span>{" "}
      {notIsolated ? <Badge>Not isolated</Badge> : <span className="flex-none text-faint">{size}</span>}
    </h3>
  );
}

function Choose({ applying, name, files }: { applying: Applying; name: string; files: ReviewFile[] }) {
  const waiting = files.filter(({ id }) => applying.states.get(id) !== "applied");
  if (waiting.length === 0) return <span className="-mr-1 ml-[3px] w-6 flex-none" />;
  const all = new Set(applying.chosen);
  const chosen = waiting.filter((file) => all.has(file)).length;
  return (
    <Checkbox
      label={`Choose ${name} to apply`}
      className="-mr-1 ml-[3px]"
      checked={chosen === waiting.length || (chosen > 0 && "indeterminate")}
      onChange={(checked) => applying.choose(waiting, checked)}
    />
  );
}
