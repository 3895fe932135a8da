import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import {
  useEffect,
  useId,
  useImperativeHandle,
  useRef,
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
} from "react";
import { stepFrom, type Row } from "./rows";

const rowPx = 24;
const typingPauseMs = 700;

interface RowTreeProps<T extends Row> extends Omit<ComponentProps<"div">, "children" | "onToggle"> {
  label: string;
  rows: T[];
  /** The key of the row that the keyboard is on. */
  cursor: string | undefined;
  onCursor: (key: string) => void;
  onToggle: (row: T) => void;
  /** A glance leaves the focus here. */
  onOpen: (row: T, glance: boolean) => void;
  /** What more keys do to the row under the cursor. */
  keys?: Record<string, (row: T) => void>;
  /** How far each level is indented. */
  indent?: number;
  children: (row: T) => ReactNode;
}

/** A tree of any length that is one stop for Tab. */
export function RowTree<T extends Row>(props: RowTreeProps<T>) {
  const { label, rows, cursor, onCursor, onToggle, onOpen, keys, indent = 12, children, ref, ...rest } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  useImperativeHandle(ref, () => scroller.current as HTMLDivElement);
  const typing = useRef({ text: "", at: 0 });
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowPx,
    paddingStart: 4,
    paddingEnd: 4,
    overscan: 10,
  });
  const found = rows.findIndex(({ key }) => key === cursor);
  const at = Math.max(found, 0);
  const follow = useRef<string>(undefined);
  useEffect(() => {
    if (found < 0 || follow.current === cursor) return;
    follow.current = cursor;
    list.scrollToIndex(found);
  }, [cursor, found, list]);

  const press = (row: T, glance: boolean) => (row.expanded === undefined ? onOpen(row, glance) : onToggle(row));
  const findTyped = ({ key, timeStamp }: KeyboardEvent) => {
    const text = (timeStamp - typing.current.at < typingPauseMs ? typing.current.text : "") + key.toLowerCase();
    typing.current = { text, at: timeStamp };
    const from = text.length > 1 ? at : at + 1;
    return [...rows.slice(from), ...rows.slice(0, from)].find(({ name }) => name.toLowerCase().startsWith(text));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const { key } = event;
    const row = rows[at];
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    const step = stepFrom(rows, at, key, Math.floor(event.currentTarget.clientHeight / rowPx));
    if (key === "Enter" || key === " ") press(row, key === " ");
    else if (keys?.[key]) keys[key](row);
    else if (step === "toggle") onToggle(row);
    else if (step !== undefined) onCursor((rows[step] ?? row).key);
    else if (/^[\p{L}\p{N}._-]$/u.test(key)) onCursor((findTyped(event) ?? row).key);
    else return;
    event.preventDefault();
  };

  const items = list.getVirtualItems();
  return (
    <div
      {...rest}
      ref={scroller}
      role="tree"
      aria-label={label}
      aria-activedescendant={items.some(({ index }) => index === at) ? `${id}-${at}` : undefined}
      tabIndex={0}
      className="group/tree min-h-0 flex-1 overflow-y-auto px-1.5 outline-none"
      onKeyDown={onKeyDown}
    >
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {items.map(({ index, start }) => {
          const row = rows[index];
          if (!row) return null;
          return (
            <div
              key={row.key}
              id={`${id}-${index}`}
              role="treeitem"
              aria-level={row.level}
              aria-expanded={row.expanded}
              aria-selected={index === found}
              className={clsx(
                "absolute flex w-full cursor-pointer items-center gap-1.5 rounded-md pr-1.5 -outline-offset-1 outline-accent select-none hover:bg-hover aria-selected:bg-selected",
                index === at && "group-focus-visible/tree:outline-1",
              )}
              style={{ top: start, height: rowPx, paddingLeft: 4 + Math.min(row.level - 1, 10) * indent }}
              onContextMenu={() => onCursor(row.key)}
              onClick={({ detail }) => {
                onCursor(row.key);
                if (detail <= 1 || row.expanded === undefined) press(row, detail <= 1);
              }}
            >
              {row.expanded !== undefined && (
                <ChevronRight className={clsx("text-faint", row.expanded && "rotate-90")} />
              )}
              {children(row)}
            </div>
          );
        })}
      </div>
    </div>
  );
}
