import type { CodeViewHandle } from "@pierre/diffs/react";
import { spotOf, type Cursor, type Stop } from "./cursor";
import { fileHeaderHeight } from "@/ui/diffOptions";
import { viewerSides } from "./drawnFiles";

// Where things are in the viewer, and scrolling to them.

export type Viewer = CodeViewHandle<undefined, undefined>;
type Instance = NonNullable<ReturnType<Viewer["getInstance"]>>;

/** How much of what surrounds the cursor comes into sight with it. "top" puts a file's header at the top. */
export type Reveal = "near" | "roomy" | "top" | "none";

const margins = { near: 48, roomy: 200, top: 200 };
const behavior = "instant";

/** The viewer holds to a position past its end while it measures the files on the way. */
export function scrollToEdge(viewer: Instance | undefined, edge: "start" | "end"): void {
  viewer?.scrollTo({ type: "position", position: edge === "end" ? Number.MAX_SAFE_INTEGER : 0, behavior });
}

export function putAt(viewer: Instance, { fileId: id, line }: Cursor, height: number): void {
  const offset = Math.max(0, Math.min(height, viewer.getHeight() - margins.near) - (line ? fileHeaderHeight : 0));
  const target = line
    ? { type: "line" as const, lineNumber: line.number, side: viewerSides[line.side] }
    : { type: "item" as const };
  viewer.scrollTo({ ...target, id, align: "start", offset, behavior });
}

export function bringIntoSight(viewer: Instance, { fileId: id, line }: Cursor, reveal: keyof typeof margins): void {
  const top = viewer.getTopForItem(id);
  if (top === undefined) return;
  const offset = Math.min(margins[reveal], viewer.getHeight() / 3);
  const lowest = viewer.getScrollTop() + viewer.getHeight() - fileHeaderHeight - offset;
  if (line) {
    const side = viewerSides[line.side];
    viewer.scrollTo({ type: "line", id, lineNumber: line.number, side, align: "nearest", offset, behavior });
  } else if (reveal === "top" || top < viewer.getScrollTop()) {
    viewer.scrollTo({ type: "item", id, align: "start", behavior });
  } else if (top > lowest) {
    viewer.scrollTo({ type: "item", id, align: "start", offset: lowest - viewer.getScrollTop(), behavior });
  }
}

/** From the top of the viewer. Only files near the screen have one. */
export function heightOf(viewer: Instance, { fileId, line }: Cursor): number | undefined {
  const item = viewer.getRenderedItems().find(({ id }) => id === fileId);
  if (item?.type !== "diff") return undefined;
  const within = line ? item.instance.getLinePosition(line.number, viewerSides[line.side])?.top : 0;
  return within === undefined ? undefined : (viewer.getTopForItem(fileId) ?? 0) + within - viewer.getScrollTop();
}

export function isInSight(viewer: Instance, cursor: Cursor): boolean {
  const height = heightOf(viewer, cursor) ?? -Infinity;
  return height > (cursor.line ? fileHeaderHeight : 0) - 1 && height < viewer.getHeight();
}

export function stopAtTop(viewer: Instance, stops: Stop[]): Stop | undefined {
  const top = viewer.getScrollTop() + 1;
  return stops.findLast(({ id }) => (viewer.getTopForItem(id) ?? Infinity) <= top) ?? stops[0];
}

export function firstInSight(viewer: Instance, stops: Stop[]): Cursor | undefined {
  const stop = stopAtTop(viewer, stops);
  if (!stop) return undefined;
  const header = { fileId: stop.id };
  if (isInSight(viewer, header)) return header;
  // A search by halves, as finding one line's height walks its file.
  const at = (index: number) => ({ ...header, line: stop.lines[index] && spotOf(stop.lines[index]) });
  let [low, high] = [0, stop.lines.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((heightOf(viewer, at(middle)) ?? 0) < fileHeaderHeight) low = middle + 1;
    else high = middle;
  }
  return at(low);
}
