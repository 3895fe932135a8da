import { useEffect } from "react";
import { useInActiveTile } from "./tiles";

type Offer = "show-context" | "jump-to-latest" | "go-to-request";

const offers = new Map<Offer, () => void>();

/** Lets a command do what only a mounted component can, for as long as that is in the active tile. */
export function useOffer(name: Offer, run: (() => void) | undefined): void {
  const active = useInActiveTile();
  useEffect(() => {
    if (!active || !run) return;
    offers.set(name, run);
    return () => {
      if (offers.get(name) === run) offers.delete(name);
    };
  });
}

export function offered(name: Offer): (() => void) | undefined {
  return offers.get(name);
}
