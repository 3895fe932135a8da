import { useEffectEvent, useLayoutEffect, useMemo, useRef, useState, type RefObject } from "react";
import { settled, type Cursor, type Stop } from "./cursor";
import { scopeName, type View } from "./view";
import {
  bringIntoSight,
  firstInSight,
  heightOf,
  isInSight,
  putAt,
  scrollToEdge,
  stopAtTop,
  type Reveal,
  type Viewer,
} from "./viewer";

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
  const [scrolledTo, setScrolledTo] = useState<string>();

  const want = (cursor: Cursor, reveal: Reveal): Wanted => {
    const place = stops.findIndex(({ id }) => id === cursor.fileId);
    return { cursor, reveal, scope, place: Math.max(0, place) };
  };
  const moveTo = (cursor: Cursor, reveal: Reveal = "near") => {
    scrolledAway.current = false;
    setScrolledTo(undefined);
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
    else if (instance.getScrollTop() > 0) scrollToEdge(instance, "start");
  });
  const drawn = stops.length > 0;
  useLayoutEffect(() => comeBack(), [drawn, view]);
  const leave = useEffectEvent(() => leftAt.set(agentId, placeNow()));
  useLayoutEffect(() => () => void leave(), []);

  return {
    cursor,
    /** The ID of the file that is being read. */
    current: scrolledTo ?? cursor?.fileId,
    followScroll: () => {
      const instance = viewer.current?.getInstance();
      setScrolledTo(instance && scrolledAway.current ? stopAtTop(instance, stops)?.id : undefined);
    },
    moveTo,
    inSight,
    /** Call it before the same files are drawn another way, to come back to what is in sight now. */
    holdPlace: () => setWanted(placeNow()),
    noteScroll: () => {
      scrolledAway.current = true;
    },
  };
}
