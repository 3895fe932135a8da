import { useInActiveTile } from "@/state/tiles";
import { useEffect, useState } from "react";
import type { Aim } from "./Editor";

/** Where a file is to be opened once it has loaded. It no longer takes the focus if the user has gone elsewhere by then. */
export function useAim() {
  const [aim, setAim] = useState<Aim>();
  const inActiveTile = useInActiveTile();
  useEffect(() => {
    if (!inActiveTile) return;
    const lapse = () => setAim((waiting) => (waiting?.focus ? { ...waiting, focus: false } : waiting));
    addEventListener("pointerdown", lapse, true);
    return () => {
      removeEventListener("pointerdown", lapse, true);
      lapse();
    };
  }, [inActiveTile]);
  return [aim, setAim] as const;
}
