import { CopyButton } from "@/ui/Copy";
import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { useLayoutEffect, useMemo, useRef } from "react";
import { lineOfInterest, parseLog, textOf } from "./ciLog";

const lineHeight = 18;
const padding = 8;
const shownLines = 14;

// The terminal's colours, in its order.
const colours = [
  "text-faint",
  "text-failed",
  "text-done",
  "text-needs-you",
  "text-working",
  "text-merged",
  "text-(--code-type)",
  "text-ink",
];
const kinds = { heading: "font-semibold text-ink", error: "bg-removed text-failed", warning: "text-needs-you" };

/** A log in its colours. Only the lines in sight are drawn. */
export function LogView({ label, log }: { label: string; log: string }) {
  const { lines, plain, width } = useMemo(() => {
    const lines = parseLog(log);
    const texts = lines.map(textOf);
    return { lines, plain: texts.join("\n"), width: texts.reduce((most, { length }) => Math.max(most, length), 0) };
  }, [log]);
  const box = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: lines.length,
    getScrollElement: () => box.current,
    estimateSize: () => lineHeight,
    paddingStart: padding,
    paddingEnd: padding,
    overscan: 40,
  });
  useLayoutEffect(() => {
    box.current?.scrollTo({ top: (lineOfInterest(lines) + 3 - shownLines) * lineHeight });
  }, [lines]);
  const gutter = String(lines.length).length + 3;
  return (
    <div className="relative">
      <div
        ref={box}
        role="group"
        aria-label={label}
        tabIndex={0}
        style={{ maxHeight: shownLines * lineHeight + 2 * padding }}
        className="overflow-auto bg-page font-mono text-small text-soft -outline-offset-2 [tab-size:4]"
      >
        <div className="relative" style={{ height: list.getTotalSize(), minWidth: `${gutter + width + 2}ch` }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const { pieces = [], kind } = lines[index] ?? {};
            return (
              <div
                key={index}
                data-number={index + 1}
                style={{ top: start, paddingLeft: `${gutter}ch` }}
                className={clsx(
                  "absolute h-[18px] min-w-full whitespace-pre",
                  "before:absolute before:left-[1.5ch] before:font-normal before:text-faint before:content-[attr(data-number)]",
                  kind && kinds[kind],
                )}
              >
                {pieces.map(({ text, colour = -1, bold }, place) => (
                  <span key={place} className={clsx(colours[colour], bold && "font-semibold")}>
                    {text}
                  </span>
                ))}
              </div>
            );
          })}
        </div>
      </div>
      <CopyButton text={plain} label="Copy the log" className="absolute top-1.5 right-3.5 bg-page" />
    </div>
  );
}
