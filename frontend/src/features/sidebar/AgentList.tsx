import { releaseRead } from "@/state/agents";
import { usePreferences } from "@/state/preferences";
import { useRoute } from "@/state/route";
import { useTiles } from "@/state/tiles";
import { tileIds } from "@/state/tileLayout";
import { Button } from "@/ui/Button";
import { defaultRangeExtractor, useVirtualizer, type Range } from "@tanstack/react-virtual";
import clsx from "clsx";
import { ChevronRight, Hand } from "lucide-react";
import { useCallback, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { AgentRow } from "./AgentRow";
import { ContestRow } from "./ContestRow";
import { isFiltering } from "./filter";
import type { Heading, SidebarRow } from "./groups";
import {
  focusList,
  hideFilter,
  holdRows,
  isComparing,
  releaseRows,
  selectedIn,
  setGroupOpen,
  useInbox,
  useRows,
} from "./inbox";
import { onListKey } from "./listKeys";
import { NestedRow } from "./NestedRow";
import { SelectionBar } from "./SelectionBar";
import { StartRow } from "./StartRow";
import { StepRow } from "./StepRow";

const rowHeights = { heading: 36, top: 48, nested: 30 };
const topLabelHeight = 26;

function heightOf(row: SidebarRow | undefined): number {
  return rowHeights[row?.kind === "heading" ? "heading" : row?.depth ? "nested" : "top"];
}

export function AgentList({ openId }: { openId: string | undefined }) {
  const rows = useRows(openId);
  const { cursor, selected, filter } = useInbox();
  const chosen = selectedIn(rows, selected);
  const byWorkspace = usePreferences(({ groupBy }) => groupBy === "workspace");
  const tiled = tileIds(useTiles(({ columns }) => columns));
  const indexOf = (wanted: string | undefined) => rows.findIndex(({ key }) => key === wanted);
  const comparing = isComparing(useRoute());
  const compared = rows.find((row) => row.kind === "contest" && row.contest.candidates.some(({ id }) => id === openId));
  const openKey = comparing && compared ? compared.key : openId;
  const tabStop =
    [indexOf(cursor), indexOf(openKey), rows.findIndex(({ kind }) => kind !== "heading")].find((index) => index >= 0) ??
    0;

  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => heightOf(rows[index]),
    // The tab stop is drawn even when it is scrolled away, or the focus would go with it.
    rangeExtractor: useCallback(
      (range: Range) => [...new Set([...defaultRangeExtractor(range), tabStop])].sort((a, b) => a - b),
      [tabStop],
    ),
    overscan: 6,
    scrollPaddingStart: topLabelHeight,
  });
  const topGroup = list.scrollOffset ? rows[list.range?.startIndex ?? 0]?.group : undefined;
  const topHeading = rows.find((row): row is Heading & SidebarRow => row.kind === "heading" && row.key === topGroup);
  const overflows = list.getTotalSize() > (list.scrollRect?.height ?? Infinity);

  const reveal = useEffectEvent((id: string | undefined) => {
    if (indexOf(id) >= 0 && !useInbox.getState().held) list.scrollToIndex(indexOf(id));
    if (!scroller.current?.contains(document.activeElement)) useInbox.setState({ cursor: undefined });
  });
  useEffect(() => reveal(openKey), [openKey]);
  const focusEvents = useRowFocus(scroller, rows, tabStop, list.getVirtualItems().length > 0);
  useReleaseOnKeys();

  return (
    <>
      <nav
        ref={scroller}
        aria-label="Agents"
        className={clsx(
          "flex-1 overflow-y-auto border-b px-2 [overflow-anchor:none]",
          !overflows && "border-transparent",
        )}
        style={{ scrollPaddingTop: topLabelHeight }}
        onPointerMove={({ currentTarget, target }) =>
          target instanceof Node && currentTarget.contains(target) && holdRows()
        }
        onPointerLeave={() => {
          releaseRows();
          releaseRead(openId);
        }}
        onKeyDown={(event) => onListKey(event, rows)}
        {...focusEvents}
      >
        {rows.length === 0 && <NoRows filtering={isFiltering(filter)} />}
        <div className="relative" style={{ height: list.getTotalSize() }}>
          {topHeading && <TopLabel heading={topHeading} />}
          {list.getVirtualItems().map(({ index, key, start }) => {
            const row = rows[index];
            const tabIndex = index === tabStop ? 0 : -1;
            return (
              <div key={key} className="absolute inset-x-0" style={{ top: start }}>
                {row?.kind === "heading" && <GroupHeading row={row} tabIndex={tabIndex} fixed={isFiltering(filter)} />}
                {row?.kind === "start" && <StartRow start={row.start} tabIndex={tabIndex} />}
                {row?.kind === "step" && <StepRow unstarted={row.unstarted} depth={row.depth} tabIndex={tabIndex} />}
                {row?.kind === "contest" && (
                  <ContestRow
                    contest={row.contest}
                    tabIndex={tabIndex}
                    open={row.key === openKey}
                    unfolded={row.fold?.open}
                  />
                )}
                {row?.kind === "agent" && row.depth > 0 && (
                  <NestedRow
                    agent={row.agent}
                    depth={row.depth}
                    tabIndex={tabIndex}
                    open={row.key === openKey}
                    selected={selected.has(row.key)}
                    members={row.fold?.size}
                    unfolded={row.fold?.open}
                  />
                )}
                {row?.kind === "agent" && row.depth === 0 && (
                  <AgentRow
                    agent={row.agent}
                    members={row.fold?.size}
                    unfolded={row.fold?.open}
                    tabIndex={tabIndex}
                    open={row.key === openKey}
                    selected={selected.has(row.key)}
                    inOtherTile={tiled.length > 1 && row.key !== openId && tiled.includes(row.key)}
                    underWorkspace={byWorkspace && row.group.startsWith("workspace/")}
                  />
                )}
              </div>
            );
          })}
        </div>
      </nav>
      {chosen.length > 0 && <SelectionBar agents={chosen} />}
    </>
  );
}

/** Gives the tab stop the focus when that is asked for. When the focused row goes, the one in its place takes over. */
function useRowFocus(scroller: { current: HTMLElement | null }, rows: SidebarRow[], tabStop: number, drawn: boolean) {
  const wanted = useInbox(({ focusWanted }) => focusWanted === "list");
  const focused = useRef<number>(undefined);
  useLayoutEffect(() => {
    if (wanted) {
      if (!drawn && rows.length > 0) return; // a list that was hidden has no size yet
      scroller.current?.querySelector<HTMLElement>("[data-row][tabindex='0']")?.focus();
      useInbox.setState({ focusWanted: undefined });
    } else if (focused.current !== undefined && document.activeElement === document.body) {
      const heir =
        rows.slice(focused.current).find(({ kind }) => kind !== "heading") ??
        rows.findLast(({ kind }) => kind !== "heading") ??
        rows[0];
      focused.current = undefined;
      if (heir) focusList(heir.key);
    } else if (focused.current !== undefined) {
      focused.current = tabStop;
    }
  }, [wanted, rows, tabStop, drawn, scroller]);
  return {
    onFocus: ({ target }: { target: HTMLElement }) => {
      const cursor = target.dataset.row;
      if (!cursor) return;
      focused.current = rows.findIndex(({ key }) => key === cursor);
      useInbox.setState({ cursor });
    },
    onBlur: () => (focused.current = undefined),
  };
}

/** Someone who is typing, or in another window, is not about to click a row. */
function useReleaseOnKeys(): void {
  useEffect(() => {
    const listening = new AbortController();
    const modifiers = ["Control", "Meta", "Shift", "Alt"];
    addEventListener("keydown", ({ key }) => modifiers.includes(key) || releaseRows(), {
      capture: true,
      signal: listening.signal,
    });
    addEventListener("blur", releaseRows, { signal: listening.signal });
    return () => {
      listening.abort();
      releaseRows();
    };
  }, []);
}

function NoRows({ filtering }: { filtering: boolean }) {
  return (
    <div className="space-y-2 px-2 pt-4 text-small text-faint">
      <p role="status">{filtering ? "No agent matches the filter." : "Agents that you start appear here."}</p>
      {filtering && (
        <Button small className="text-ink" onClick={hideFilter}>
          Show all agents
        </Button>
      )}
    </div>
  );
}

/** Names the group whose heading has scrolled away. */
function TopLabel({ heading }: { heading: Heading }) {
  return (
    <div
      aria-hidden
      data-top-label
      className="sticky top-0 z-10 -mx-2 flex items-center border-b bg-sidebar px-4 text-small font-semibold text-faint"
      style={{ height: topLabelHeight }}
    >
      <GroupName heading={heading} />
    </div>
  );
}

function GroupName({ heading }: { heading: Heading }) {
  return (
    <span className="flex min-w-0 whitespace-pre">
      <bdi className="truncate">{heading.label}</bdi> · {heading.size.toLocaleString("en-GB")}
    </span>
  );
}

/** A group is fixed open while a filter is set. */
function GroupHeading({ row, tabIndex, fixed }: { row: Heading; tabIndex: number; fixed: boolean }) {
  return (
    <h2 className="pt-2.5">
      <button
        type="button"
        data-row={row.key}
        tabIndex={tabIndex}
        aria-expanded={row.open}
        aria-disabled={fixed || undefined}
        onClick={() => fixed || setGroupOpen(row.key, !row.open)}
        className="group flex h-6 w-full items-center gap-1.5 rounded-md px-2 text-small font-semibold text-faint hover:text-ink"
      >
        <GroupName heading={row} />
        {!fixed && (
          <ChevronRight
            className={clsx(
              "size-3",
              row.open && "rotate-90 opacity-0 group-hover:opacity-100 group-focus-visible:opacity-100",
            )}
          />
        )}
        {row.hidesUrgent && (
          <Hand role="img" aria-label="Holds an agent that needs you" className="ml-auto text-needs-you" />
        )}
      </button>
    </h2>
  );
}
