import { useEffect, useRef, useState, type RefObject } from "react";

const nearEndPx = 24;

/** Keeps a scroller at its end while its content grows, until the user scrolls up or opens a fold. */
export function useStickToEnd(scroller: RefObject<HTMLElement | null>) {
  const stuck = useRef(true);
  const [away, setAway] = useState(false);

  useEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    let lastTop = element.scrollTop;
    let lastHeight = element.scrollHeight;
    const check = () => {
      const { scrollTop, scrollHeight, clientHeight } = element;
      // Content that shrinks pulls the position up too, and that is not the user leaving.
      const movedUp = lastTop - scrollTop > Math.max(0, lastHeight - scrollHeight);
      if (scrollHeight - scrollTop - clientHeight <= (movedUp ? 1 : nearEndPx)) stuck.current = true;
      else if (movedUp) stuck.current = false;
      lastTop = scrollTop;
      lastHeight = scrollHeight;
      setAway(!stuck.current);
    };
    const resizes = new ResizeObserver(() => {
      if (stuck.current) element.scrollTop = element.scrollHeight;
      check();
    });
    resizes.observe(element);
    resizes.observe(element.firstElementChild);

    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    const leaveOnWheel = ({ deltaY }: WheelEvent) => {
      if (deltaY < 0 && element.scrollTop > 0) stuck.current = false;
    };
    const leaveOnFold = ({ target }: MouseEvent) => {
      if (target instanceof Element && target.closest("[aria-expanded=false]")) stuck.current = false;
    };
    element.addEventListener("scroll", check, options);
    element.addEventListener("wheel", leaveOnWheel, options);
    element.addEventListener("click", leaveOnFold, options);
    return () => {
      resizes.disconnect();
      listening.abort();
    };
  }, [scroller]);

  const jumpToEnd = () => {
    stuck.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  };
  /** Call this after code has moved the scroller, so that the move is not taken for the user's. */
  const restoreEnd = () => {
    if (stuck.current) jumpToEnd();
  };
  const leaveEnd = () => {
    stuck.current = false;
  };
  return { away, jumpToEnd, restoreEnd, leaveEnd };
}
