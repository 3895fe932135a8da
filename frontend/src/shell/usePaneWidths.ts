import { usePreferences } from "@/state/preferences";
import { useSyncExternalStore } from "react";
import { paneWidths } from "./layout";

function subscribe(onChange: () => void): () => void {
  addEventListener("resize", onChange);
  return () => removeEventListener("resize", onChange);
}

export function usePaneWidths() {
  const windowWidth = useSyncExternalStore(subscribe, () => innerWidth);
  return paneWidths(windowWidth, usePreferences());
}
