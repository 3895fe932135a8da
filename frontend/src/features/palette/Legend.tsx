import { keysLabel } from "@/ui/keys";

/** What the keys do, under a list. */
export function Legend({ keys }: { keys: Record<string, string> }) {
  return Object.entries(keys).map(([key, meaning]) => (
    <span key={key} className="whitespace-nowrap">
      <kbd className="pr-1 font-sans text-tiny text-faint">{keysLabel(key)}</kbd> {meaning}
    </span>
  ));
}
