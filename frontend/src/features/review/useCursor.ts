import type { CodeViewHandle } from "@pierre/diffs/react";
import { useEffectEvent, useLayoutEffect, useMemo, useRef, useState, type RefObject } from "react";
import { settled, spotOf, type Cursor, type Stop } from "./cursor";
import { fileHeaderHeight } from "./diffOptions";
import { viewerSides } from "./drawnFiles";
import { scopeName, type View } from "./view";

export type Viewer = CodeViewHandle<undefined, undefined>;
type Instance = NonNullable<ReturnType<Viewer["getInstance"]>>;

/** How much of what surrounds the cursor comes into sight with it. "top" puts a file's header at the top. */
export type Reveal = "near" | "roomy" | "top" | "none";

const margins = { near: 48, roomy: 200, top: 200 };
const behavior = "instant";

interface Wanted {
  cursor: Cursor;
  /** Its file's place in the list, for when that file goes. */
  place: number;
  scope: string;
  reveal: Reveal;
  /** How far from the top to put it when the diffs are drawn afresh. */
  height?: number;
}

/** Where each agent's review stood when the user went to another. */
const leftAt = new Map<string, Wanted | undefined>();

/** The place in the diffs that keys act on. It stays in sight, unless the user scrolls away from it. */
export function useCursor(agentId: string, view: View, stops: Stop[], viewer: RefObject<Viewer | null>) {
  const scope = scopeName(view);
  const [wanted, setWanted] = useState(() => leftAt.get(agentId));
  const cursor = useMemo(() => {
    const applies = wanted?.scope === scope || stops.some(({ id }) => id === wanted?.cursor.fileId);
    return wanted && applies ? settled(stops, wanted.cursor, wanted.place) : undefined;
  }, [stops, wanted, scope]);
  const scrolledAway = useRef(false);

  const want = (cursor: Cursor, reveal: Reveal): Wanted => {
    const place = stops.findIndex(({ id }) => id === cursor.fileId);
    return { cursor, reveal, scope, place: Math.max(0, place) };
  };
  const moveTo = (cursor: Cursor, reveal: Reveal = "near") => {
    scrolledAway.current = false;
    setWanted(want(cursor, reveal));
  };
  /** A key never acts on a place that was scrolled out of sight: it starts from the top of what can be seen. */
  const inSight = (): Cursor | undefined => {
    const instance = viewer.current?.getInstance();
    if (!instance || (cursor && (!scrolledAway.current || isInSight(instance, cursor)))) return cursor;
    return firstInSight(instance, stops);
  };
  const placeNow = (): Wanted | undefined => {
    const [instance, seen] = [viewer.current?.getInstance(), inSight()];
    if (!instance || !seen || (!cursor && instance.getScrollTop() === 0)) return wanted;
    return { ...want(seen, "none"), height: heightOf(instance, seen) };
  };

  // More context, a revert or the agent's edit may push it off the screen.
  const lines = stops.find(({ id }) => id === cursor?.fileId)?.lines;
  const follow = useEffectEvent(() => {
    const instance = viewer.current?.getInstance();
    if (instance && cursor?.line && !scrolledAway.current) bringIntoSight(instance, cursor, "roomy");
  });
  useLayoutEffect(() => follow(), [lines]);
  useLayoutEffect(() => {
    const instance = viewer.current?.getInstance();
    if (instance && wanted && wanted.reveal !== "none") bringIntoSight(instance, wanted.cursor, wanted.reveal);
  }, [wanted, viewer]);

  const comeBack = useEffectEvent(() => {
    const instance = viewer.current?.getInstance();
    if (!instance) return;
    scrolledAway.current = false;
    if (cursor && wanted?.height !== undefined) putAt(instance, cursor, wanted.height);
    else if (cursor) bringIntoSight(instance, cursor, "top");
    else if (instance.getScrollTop() > 0) instance.scrollTo({ type: "position", position: 0, behavior });
  });
  const drawn = stops.length > 0;
  useLayoutEffect(() => comeBack(), [drawn, view]);
  const leave = useEffectEvent(() => leftAt.set(agentId, placeNow()));
  useLayoutEffect(() => () => void leave(), []);

  return {
    cursor,
    moveTo,
    inSight,
    /** Call it before the same files are drawn another way, to come back to what is in sight now. */
    holdPlace: () => setWanted(placeNow()),
    noteScroll: () => {
      scrolledAway.current = true;
    },
  };
}

function putAt(viewer: Instance, { fileId: id, line }: Cursor, height: number): void {
  const offset = Math.max(0, Math.min(height, viewer.getHeight() - margins.near) - (line ? fileHeaderHeight : 0));
  const target = line
    ? { type: "line" as const, lineNumber: line.number, side: viewerSides[line.side] }
    : { type: "item" as const };
  viewer.scrollTo({ ...target, id, align: "start", offset, behavior });
}

function bringIntoSight(viewer: Instance, { fileId: id, line }: Cursor, reveal: keyof typeof margins): void {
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
function heightOf(viewer: Instance, { fileId, line }: Cursor): number | undefined {
  const item = viewer.getRenderedItems().find(({ id }) => id === fileId);
  if (item?.type !== "diff") return undefined;
  const within = line ? item.instance.getLinePosition(line.number, viewerSides[line.side])?.top : 0;
  return within === undefined ? undefined : (viewer.getTopForItem(fileId) ?? 0) + within - viewer.getScrollTop();
}

function isInSight(viewer: Instance, cursor: Cursor): boolean {
  const height = heightOf(viewer, cursor) ?? -Infinity;
  return height > (cursor.line ? fileHeaderHeight : 0) - 1 && height < viewer.getHeight();
}

function firstInSight(viewer: Instance, stops: Stop[]): Cursor | undefined {
  const stop =
    stops.findLast(({ id }) => (viewer.getTopForItem(id) ?? Infinity) <= viewer.getScrollTop() + 1) ?? stops[0];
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
