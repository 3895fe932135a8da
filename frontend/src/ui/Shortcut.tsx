import clsx from "clsx";
import { keysLabel } from "./keys";

/** A shortcut beside the thing that it does. */
export function Shortcut({ keys, className }: { keys: string | undefined; className?: string }) {
  if (!keys) return null;
  return (
    <kbd aria-hidden className={clsx("font-sans text-tiny font-normal whitespace-nowrap text-faint", className)}>
      {keysLabel(keys)}
    </kbd>
  );
}
