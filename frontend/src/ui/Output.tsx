import { useMemo } from "react";
import { withoutAnsi } from "./format";

/** What a program printed, in a box that scrolls. */
export function Output({ label, text }: { label: string; text: string }) {
  const plain = useMemo(() => withoutAnsi(text).trimEnd(), [text]);
  return (
    <pre
      role="group"
      aria-label={label}
      tabIndex={0}
      className="max-h-64 overflow-auto rounded-md border bg-inset px-2.5 py-2 text-small whitespace-pre-wrap text-soft wrap-anywhere"
    >
      {plain}
    </pre>
  );
}
