/**
 * Gives the focus to the diffs when the control that had it leaves the page, as the viewer's do when they scroll away.
 * No event tells of that in every browser, but its size goes to nothing. It returns a function that stops it.
 */
export function keepFocusIn(pane: HTMLElement, diffs: { current: HTMLElement | null }): () => void {
  let held: Element | undefined;
  const observer = new ResizeObserver(() => {
    if (!held || held.getClientRects().length > 0) return;
    const lost = document.activeElement === held || document.activeElement === document.body;
    hold(undefined);
    if (lost) diffs.current?.focus({ preventScroll: true });
  });
  const hold = (element: Element | undefined) => {
    observer.disconnect();
    held = element;
    if (element) observer.observe(element);
  };
  const inside = (target: EventTarget | null): target is Element => target instanceof Element && pane.contains(target);
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  addEventListener(
    "focusin",
    ({ target }) => hold(inside(target) && target !== diffs.current ? target : undefined),
    options,
  );
  addEventListener("pointerdown", ({ target }) => inside(target) || hold(undefined), options);
  return () => {
    listening.abort();
    observer.disconnect();
  };
}
