import { useEffect, type RefObject } from "react";

/** Takes the keyboard back from a page that focuses itself, as many do at each reload, while the user writes elsewhere. */
export function useFocusGuard(frame: RefObject<HTMLIFrameElement | null>): void {
  useEffect(() => {
    // A click or a Tab that enters the frame sends no event here, so what came just before it has to tell.
    let pointerElsewhere = false;
    let tabbed = false;
    let focused = document.activeElement;
    const listening = new AbortController();
    const options = { capture: true, passive: true, signal: listening.signal };
    addEventListener("pointermove", ({ target }) => (pointerElsewhere = target !== frame.current), options);
    addEventListener("pointerout", () => (pointerElsewhere = false), options);
    addEventListener("keydown", ({ key }) => (tabbed = key === "Tab"), options);
    addEventListener("focusin", () => (focused = document.activeElement), options);
    const takeBack = () => {
      const field = focused;
      if (!pointerElsewhere || tabbed || !(field instanceof HTMLElement) || !field.matches(":read-write")) return;
      setTimeout(() => document.activeElement === frame.current && field.focus({ preventScroll: true }));
    };
    addEventListener("blur", takeBack, { signal: listening.signal });
    return () => listening.abort();
  }, [frame]);
}
