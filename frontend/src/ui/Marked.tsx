import type { TextRange } from "@sdk";
import type { ReactNode } from "react";

interface MarkedProps {
  text: string;
  /** In order, and apart from one another. */
  ranges: readonly TextRange[];
  /** Draws only this part of the text. */
  from?: number;
  to?: number;
  className?: string;
}

/** Text in which what matched a search stands out. */
export function Marked({ text, ranges, from = 0, to = text.length, className }: MarkedProps) {
  const parts: ReactNode[] = [];
  let at = from;
  for (const range of ranges) {
    const [start, end] = [Math.max(range.start, at), Math.min(range.end, to)];
    if (start >= end) continue;
    parts.push(
      text.slice(at, start),
      <mark key={start} className={className ?? "bg-transparent font-semibold text-accent"}>
        {text.slice(start, end)}
      </mark>,
    );
    at = end;
  }
  return [...parts, text.slice(at, to)];
}
