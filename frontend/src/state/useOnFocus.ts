import { useEffect, useEffectEvent } from "react";

/** Runs when the window regains focus. No event tells of what the user did in an editor or a terminal meanwhile. */
export function useOnFocus(run: () => void): void {
  const onFocus = useEffectEvent(run);
  useEffect(() => {
    const listener = () => onFocus();
    addEventListener("focus", listener);
    return () => removeEventListener("focus", listener);
  }, []);
}
