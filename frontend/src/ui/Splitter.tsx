import clsx from "clsx";
import { useRef, type CSSProperties, type PointerEvent } from "react";

interface SplitterProps {
  label: string;
  /** The width of the pane that it resizes, or the height of one above it. */
  size: number;
  min: number;
  max: number;
  /** The side of the splitter that the pane is on. */
  pane: "left" | "right" | "top";
  /** Called with undefined to go back to the default. */
  onResize: (size: number | undefined) => void;
  style?: CSSProperties;
}

const steps: Record<"across" | "down", Record<string, number>> = {
  across: { ArrowLeft: -24, ArrowRight: 24 },
  down: { ArrowUp: -24, ArrowDown: 24 },
};

export function Splitter({ label, size, min, max, pane, onResize, style }: SplitterProps) {
  const dragStart = useRef({ at: 0, size: 0 });
  const level = pane === "top";
  const position = (event: PointerEvent) => (level ? event.clientY : event.clientX);
  const move = (from: number, by: number) =>
    onResize(Math.round(Math.max(min, Math.min(max, pane === "right" ? from - by : from + by))));
  return (
    <div
      role="separator"
      aria-label={label}
      aria-orientation={level ? "horizontal" : "vertical"}
      aria-valuenow={size}
      aria-valuemin={min}
      aria-valuemax={max}
      tabIndex={0}
      style={style}
      className={clsx(
        "relative z-10 flex-none touch-none bg-line after:absolute hover:bg-line-strong active:bg-accent",
        level
          ? "h-px cursor-row-resize after:inset-x-0 after:-top-0.5 after:-bottom-1"
          : "w-px cursor-col-resize after:inset-y-0 after:-right-1 after:-left-0.5",
      )}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
        dragStart.current = { at: position(event), size };
      }}
      onPointerMove={(event) => {
        if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
        move(dragStart.current.size, position(event) - dragStart.current.at);
      }}
      onDoubleClick={() => onResize(undefined)}
      onKeyDown={(event) => {
        const step = steps[level ? "down" : "across"][event.key];
        if (step) move(size, step);
      }}
    />
  );
}
