import type { TerminalHandle } from "@/state/terminal/TerminalView";
import { useInActiveTile } from "@/state/tiles";
import { useLayoutEffect, useMemo, useRef } from "react";

export interface WayIn {
  /** For the terminal's view. */
  handle: (view: TerminalHandle | null) => void;
  /** Takes the keyboard now for a terminal, which may be loading, or with no ID have yet to be opened. */
  enter: (id?: string) => void;
  /** Has a terminal take the keyboard once it is ready, unless the user has gone elsewhere by then. */
  leadTo: (id: string | undefined) => void;
  giveUp: () => void;
  /** Whether the focus may be moved without taking it from the user. */
  isFocusFree: () => boolean;
  find: () => void;
}

/** The way into a terminal that is not there yet. What is typed meanwhile waits in the doorway, a field that is not drawn. */
export function useWayIn() {
  const field = useRef<HTMLTextAreaElement>(null);
  const view = useRef<TerminalHandle | null>(null);
  const wanted = useRef<string>(undefined);
  const cameFrom = useRef<Element | null>(null);
  const inActiveTile = useInActiveTile();
  const active = useRef(inActiveTile);
  useLayoutEffect(() => {
    active.current = inActiveTile;
  }, [inActiveTile]);

  const wayIn = useMemo((): WayIn => {
    const takeTyped = () => {
      const typed = field.current?.value ?? "";
      if (field.current) field.current.value = "";
      return typed.replaceAll("\n", "\r");
    };
    const isFocusFree = () => {
      const focused = document.activeElement;
      if (!active.current || !focused) return false;
      // A menu or a dialog gives the focus back to one of the pane's own buttons as it closes.
      const isOwn = field.current?.parentElement?.contains(focused) === true && focused.matches("button");
      return focused === document.body || focused === field.current || isOwn;
    };
    const arrive = () => {
      const ready = view.current;
      if (!ready || ready.id !== wanted.current) return;
      wanted.current = undefined;
      if (isFocusFree()) ready.focus();
      const typed = takeTyped();
      if (typed) ready.type(typed);
    };
    const leadTo = (id: string | undefined) => {
      wanted.current = id;
      arrive();
    };
    return {
      handle(ready) {
        view.current = ready;
        arrive();
      },
      enter(id) {
        if (id !== undefined && id === view.current?.id) {
          view.current.focus();
          return;
        }
        if (document.activeElement !== field.current) {
          cameFrom.current = document.activeElement;
          takeTyped(); // meant for a terminal that never came
        }
        field.current?.removeAttribute("hidden");
        field.current?.focus({ preventScroll: true });
        leadTo(id);
      },
      leadTo,
      giveUp() {
        takeTyped();
        if (document.activeElement === field.current && cameFrom.current instanceof HTMLElement)
          cameFrom.current.focus();
      },
      isFocusFree,
      find: () => view.current?.find(),
    };
  }, []);
  const doorway = (
    <textarea
      ref={field}
      hidden
      aria-label="Opening the terminal"
      spellCheck={false}
      className="sr-only"
      onBlur={({ target }) => (target.hidden = document.activeElement !== target)}
    />
  );
  return { wayIn, doorway };
}
