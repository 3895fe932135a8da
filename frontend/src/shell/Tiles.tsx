import type { AgentView } from "@/state/route";
import { useAgent } from "@/state/agents";
import { resized, spans, tileIds, type Column, type Span } from "@/state/tileLayout";
import { activateTile, ActiveTile, useTiles } from "@/state/tiles";
import { PaneBoundary } from "@/ui/PaneBoundary";
import { Splitter } from "@/ui/Splitter";
import { useSize } from "@/ui/useSize";
import clsx from "clsx";
import { AgentScreen } from "./AgentScreen";
import { DropZones } from "./dragging";

const minWidth = 320;
const minHeight = 260;

/** Agents side by side. Tiles are siblings wherever they lie, so that moving one keeps all that is open in it. */
export function Tiles({ view }: { view?: AgentView }) {
  const { columns, active, expanded } = useTiles();
  const [ref, room] = useSize();
  const several = tileIds(columns).length > 1;
  const shown = expanded ? [{ weight: 1, tiles: [{ id: active, weight: 1 }] }] : columns;
  const across = room ? spans(shown, room.width, minWidth) : [];
  const rearrange = (next: Column[]) => useTiles.setState({ columns: next });

  const parts = shown.flatMap((column, index) => {
    const x = across[index];
    if (!room || !x) return [];
    const down = spans(column.tiles, room.height, minHeight);
    const stack = column.tiles.flatMap(({ id }, row) => {
      const y = down[row];
      if (!y) return [];
      const resize = (size: number | undefined) => {
        const tiles = resized(column.tiles, { index: row, size, now: down, min: minHeight });
        rearrange(columns.with(index, { ...column, tiles }));
      };
      return [
        <TileFrame
          key={id}
          {...{ id, x, y, several }}
          active={id === active}
          view={id === active ? view : undefined}
        />,
        <Boundary
          key={`below ${id}`}
          pane="top"
          along={x}
          parts={down}
          index={row}
          min={minHeight}
          onResize={resize}
        />,
      ];
    });
    const resize = (size: number | undefined) =>
      rearrange(resized(columns, { index, size, now: across, min: minWidth }));
    const along = { start: 0, size: room.height };
    return [
      ...stack,
      <Boundary
        key={`after ${index}`}
        pane="left"
        along={along}
        parts={across}
        index={index}
        min={minWidth}
        onResize={resize}
      />,
    ];
  });
  const overflows = room && shown.some(({ tiles }) => tiles.length * (minHeight + 1) > room.height + 1);
  const tooWide = room && shown.length * (minWidth + 1) > room.width + 1;
  return (
    <div
      ref={ref}
      className={clsx("relative min-w-0 flex-1", overflows || tooWide ? "overflow-auto" : "overflow-clip")}
    >
      {parts}
    </div>
  );
}

interface TileFrameProps {
  id: string;
  x: Span;
  y: Span;
  active: boolean;
  several: boolean;
  view?: AgentView;
}

function TileFrame({ id, x, y, active, several, view }: TileFrameProps) {
  const title = useAgent(id)?.title ?? id;
  const activate = () => activateTile(id);
  return (
    <div
      role={several ? "group" : undefined}
      aria-label={several ? `Tile: ${title}` : undefined}
      aria-current={active || undefined}
      data-tile={id}
      tabIndex={-1}
      className="absolute isolate flex outline-none"
      style={{ left: x.start, top: y.start, width: x.size, height: y.size }}
      onPointerDownCapture={activate}
      onFocusCapture={activate}
      onDragEnterCapture={activate}
    >
      <ActiveTile value={active}>
        <PaneBoundary key={view} name="this agent">
          <AgentScreen id={id} view={view} width={x.size} tiled={several} />
        </PaneBoundary>
      </ActiveTile>
      {several && active && <div className="pointer-events-none absolute inset-x-0 top-0 h-0.5 bg-accent" />}
      <DropZones target={id} />
    </div>
  );
}

interface BoundaryProps {
  pane: "left" | "top";
  along: Span;
  parts: Span[];
  index: number;
  min: number;
  onResize: (size: number | undefined) => void;
}

/** The splitter between one part and the next, if there is a next. */
function Boundary({ pane, along, parts, index, min, onResize }: BoundaryProps) {
  const [before, after] = parts.slice(index);
  if (!before || !after) return null;
  const place =
    pane === "left"
      ? { left: after.start - 1, top: along.start, height: along.size }
      : { top: after.start - 1, left: along.start, width: along.size };
  return (
    <Splitter
      label={pane === "left" ? `Width of column ${index + 1}` : `Height of tile ${index + 1} in its column`}
      pane={pane}
      size={before.size}
      min={min}
      max={before.size + after.size - min}
      style={{ position: "absolute", ...place }}
      onResize={onResize}
    />
  );
}
