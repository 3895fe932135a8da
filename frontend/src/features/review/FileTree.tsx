import { Checkbox } from "@/ui/Checkbox";
import { FileStatusIcon } from "@/ui/FileStatusIcon";
import { count } from "@/ui/format";
import { Badge, LineCounts } from "@/ui/labels";
import type { Checkout } from "@sdk";
import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { useEffect, useEffectEvent, useId, useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { ticked, type Choice, type Listed } from "./choice";
import { hasLines } from "@/ui/patches";
import { treeRows, type TreeRow } from "./tree";

interface FileTreeProps<File> {
  label: string;
  checkouts: Checkout[];
  files: File[];
  /** The ID of the file to mark, and to keep in sight. */
  current?: string;
  choice: Choice;
  onChoose: (files: File[]) => void;
  onOpen: (file: File) => void;
  /** What follows a file's name. */
  marks: (file: File) => ReactNode;
  className: string;
}

/** One stop for Tab. Arrows move and fold, Enter opens, and Space chooses. */
export function FileTree<File extends Listed>(props: FileTreeProps<File>) {
  const { label, checkouts, files, current, choice, onChoose, onOpen, marks, className } = props;
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const [activeKey, setActiveKey] = useState<string>();
  const rows = useMemo(() => treeRows(checkouts, files, closed), [checkouts, files, closed]);
  const indexOf = (key: string | undefined) => rows.findIndex((row) => row.key === key);
  const active = Math.max(0, indexOf(activeKey ?? current));
  const activeId = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 26,
    paddingStart: 4,
    paddingEnd: 4,
    overscan: 8,
  });
  const follow = useEffectEvent((id: string | undefined) => indexOf(id) >= 0 && list.scrollToIndex(indexOf(id)));
  useEffect(() => void follow(current), [current]);

  const press = (row: TreeRow<File>) => {
    setActiveKey(row.key);
    if (row.kind === "file") onOpen(row.file);
    else setClosed(new Set(row.open ? [...closed, row.key] : [...closed].filter((key) => key !== row.key)));
  };
  const goTo = (index: number) => {
    if (!rows[index]) return;
    setActiveKey(rows[index].key);
    list.scrollToIndex(index);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const row = rows[active];
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    const open = row.kind === "file" ? undefined : row.open;
    const parent = () => rows.findLastIndex(({ depth }, index) => index < active && depth < row.depth);
    const handlers: Record<string, () => void> = {
      ArrowDown: () => goTo(active + 1),
      ArrowUp: () => goTo(active - 1),
      Home: () => goTo(0),
      End: () => goTo(rows.length - 1),
      ArrowRight: () => (open === false ? press(row) : goTo(open ? active + 1 : active)),
      ArrowLeft: () => (open ? press(row) : goTo(parent())),
      Enter: () => press(row),
      " ": () => onChoose(row.files),
    };
    if (!handlers[event.key]) return;
    event.preventDefault();
    handlers[event.key]?.();
  };

  const drawn = list.getVirtualItems();
  return (
    <div
      ref={scroller}
      role="tree"
      aria-label={label}
      aria-activedescendant={drawn.some(({ index }) => index === active) ? activeId : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onBlur={() => setActiveKey(undefined)}
      className={clsx("group/tree overflow-y-auto px-2 outline-none", className)}
    >
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {drawn.map(({ index, start, size }) => {
          const row = rows[index];
          if (!row) return null;
          const path = row.kind === "file" ? row.file.change.path : row.kind === "folder" ? row.path : row.name;
          return (
            <div
              key={row.key}
              id={index === active ? activeId : undefined}
              role="treeitem"
              aria-level={row.depth + 1}
              aria-expanded={row.kind === "file" ? undefined : row.open}
              aria-current={row.key === current || undefined}
              title={path}
              onClick={() => press(row)}
              className={clsx(
                "absolute flex w-full cursor-pointer items-center gap-1.5 rounded-md pr-2 pl-[3px] -outline-offset-2 outline-accent select-none",
                row.key === current ? "bg-selected" : "hover:bg-hover",
                index === active && "group-focus-visible/tree:outline-2",
              )}
              style={{ top: start, height: size }}
            >
              <span
                onClick={(event) => event.stopPropagation()}
                style={{ marginRight: Math.min(row.depth, 8) * 14 - 4 }}
              >
                {row.files.length > 0 ? (
                  <Checkbox
                    label={`Choose ${row.kind === "file" ? "" : "all of "}${path}`}
                    tabIndex={-1}
                    checked={ticked(choice, row.files)}
                    onChange={() => {
                      scroller.current?.focus();
                      setActiveKey(row.key);
                      onChoose(row.files);
                    }}
                  />
                ) : (
                  <span className="block w-6" />
                )}
              </span>
              <RowLabel row={row}>{row.kind === "file" && marks(row.file)}</RowLabel>
            </div>
          );
        })}
      </div>
    </div>
  );
}

function RowLabel({ row, children }: { row: TreeRow<Listed>; children: ReactNode }) {
  if (row.kind === "file") {
    const { change } = row.file;
    return (
      <>
        <FileStatusIcon status={change.status} />
        <bdi className="min-w-8 truncate">{row.name}</bdi>
        <span className="flex-1" />
        {children}
        {hasLines(change) && <LineCounts added={change.added} removed={change.removed} />}
      </>
    );
  }
  const size = (
    <span className="flex-none text-small text-faint">
      {row.files.length > 0 ? count(row.files.length, "file") : "No changes"}
    </span>
  );
  return (
    <>
      <ChevronRight className={clsx("text-faint", row.open && "rotate-90")} />
      {row.kind === "root" ? (
        <h3 className="flex min-w-0 items-center gap-2">
          <bdi className="truncate font-semibold">{row.name}</bdi>{" "}
          {row.notIsolated ? <Badge>Not isolated</Badge> : size}
        </h3>
      ) : (
        <>
          <bdi className="truncate text-soft">{row.name}</bdi> {!row.open && size}
        </>
      )}
    </>
  );
}
