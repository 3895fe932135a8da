import { isBusy } from "@/state/agentFacts";
import { hasOlder, loadOlder, type Conversation } from "@/state/conversations";
import { forgetFound } from "@/state/found";
import { useOffer } from "@/state/offers";
import { Button } from "@/ui/Button";
import { Problem } from "@/ui/Problem";
import { StatusIcon, statusLabel } from "@/ui/StatusIcon";
import type { Agent } from "@sdk";
import { defaultRangeExtractor, elementScroll, useVirtualizer, type Range } from "@tanstack/react-virtual";
import clsx from "clsx";
import { ArrowDown, Undo2 } from "lucide-react";
import { useCallback, useEffect, useEffectEvent, useMemo, useRef } from "react";
import { Fold, useOpenFolds } from "./Fold";
import { ItemView } from "./ItemView";
import { Markdown } from "./Markdown";
import { estimateHeight, transcriptRows, type Row } from "./rows";
import { Lookups } from "./ToolCall";
import { StartLine } from "./TurnActions";
import { useFoundRow } from "./useFoundRow";
import { useStickToEnd } from "./useStickToEnd";

/** The next older page is read once the top is this close. */
const preloadPx = 800;
const activityHeight = 40;
const rewoundLook = "ml-1.5 border-l border-dashed border-line-strong pl-[15px] text-faint grayscale";

export function Transcript({ agent, conversation }: { agent: Agent; conversation: Conversation }) {
  const { pageStarts, error } = conversation;
  const { id, rewoundTurns } = agent;
  const folds = useOpenFolds();
  const rows = useMemo(
    () => transcriptRows(conversation, rewoundTurns ?? [], (key) => folds[`${id}/${key}`] ?? false),
    [conversation, rewoundTurns, folds, id],
  );
  const scroller = useRef<HTMLDivElement>(null);
  const { away, jumpToEnd, restoreEnd, leaveEnd } = useStickToEnd(scroller);
  const found = useFoundRow({ agent, conversation, rows, scroller, leaveEnd });
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => estimateHeight(rows[index]),
    rangeExtractor: useCallback(
      (range: Range) => {
        const inView = defaultRangeExtractor(range);
        return found.index < 0 ? inView : [...new Set([...inView, found.index])].sort((a, b) => a - b);
      },
      [found.index],
    ),
    // Holds the rows in view still when a page is put in front. Following the end is left to useStickToEnd.
    anchorTo: "end",
    scrollEndThreshold: -1,
    scrollToFn: (...move) => {
      elementScroll(...move);
      restoreEnd();
    },
    paddingStart: 10,
    paddingEnd: isBusy(agent) ? activityHeight : 10,
    overscan: 3,
  });

  const followNewTurn = useEffectEvent(jumpToEnd);
  useEffect(() => followNewTurn(), [agent.turns]);

  const goToRequest = () => {
    jumpToEnd();
    // The last rows are drawn once the scroll has been seen.
    requestAnimationFrame(() =>
      requestAnimationFrame(() =>
        [...(scroller.current?.querySelectorAll<HTMLElement>("[data-waiting]") ?? [])].at(-1)?.focus(),
      ),
    );
  };
  useOffer("jump-to-latest", away ? jumpToEnd : undefined);
  useOffer("go-to-request", agent.status === "needs_you" && !agent.pause ? goToRequest : undefined);

  const nearTop = (list.scrollOffset ?? 0) < preloadPx;
  const wantsOlder = nearTop && hasOlder(conversation) && !error;
  useEffect(() => {
    if (wantsOlder && (scroller.current?.scrollTop ?? 0) < preloadPx) void loadOlder(agent.id);
  }, [wantsOlder, pageStarts, agent.id]);

  return (
    <div className="relative min-h-0 flex-1">
      <div
        ref={scroller}
        role="region"
        aria-label="Conversation"
        tabIndex={0}
        className="h-full overflow-x-hidden overflow-y-auto px-[22px] -outline-offset-2 [overflow-anchor:none]"
        onPointerDown={forgetFound}
        onKeyDown={({ key }) => key === "Escape" && forgetFound()}
      >
        <div className="relative mx-auto max-w-[740px]" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, key, start }) => (
            <div
              key={key}
              ref={list.measureElement}
              data-index={index}
              data-found={index === found.index ? "" : undefined}
              className={clsx("absolute inset-x-0", rows[index]?.rewound && rewoundLook)}
              style={{ top: start }}
            >
              <RowView agentId={agent.id} row={rows[index]} />
            </div>
          ))}
          {isBusy(agent) && (
            <p className="absolute inset-x-0 bottom-2.5 flex h-[30px] items-center gap-2 text-faint">
              <StatusIcon status={agent.status} />
              <span className="truncate">{agent.activity || statusLabel(agent.status)}</span>
            </p>
          )}
        </div>
      </div>
      <div className="absolute inset-x-4 top-2">
        {found.loading && (
          <p role="status" className="mx-auto w-fit card px-3 py-1 text-soft shadow-float">
            Loading older messages…
          </p>
        )}
        <Problem
          error={error}
          action={
            <Button small onClick={() => void loadOlder(agent.id)}>
              Load older messages
            </Button>
          }
        />
      </div>
      {away && (
        <Button
          small
          icon={ArrowDown}
          className="absolute bottom-3 left-1/2 -translate-x-1/2 shadow-float"
          onClick={jumpToEnd}
        >
          Jump to latest
        </Button>
      )}
    </div>
  );
}

function RowView({ agentId, row }: { agentId: string; row: Row | undefined }) {
  if (!row) return null;
  if (row.kind === "start") return <StartLine agentId={agentId} />;
  if (row.kind === "rewound") return <Fold id={`${agentId}/${row.key}`} icon={Undo2} summary={row.summary} />;
  if (row.kind === "lookups") return <Lookups agentId={agentId} items={row.items} />;
  if (row.kind === "item") return <ItemView agentId={agentId} entry={row.entry} approved={row.approved} />;
  return (
    <div data-block={row.key} className="py-1.5">
      <Markdown text={row.text} />
    </div>
  );
}
