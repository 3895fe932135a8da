import { useRef } from "react";

interface SplitterProps {
  label: string;
  /** The width of the pane that it resizes. */
  width: number;
  min: number;
  max: number;
  /** The side of the splitter that the pane is on. */
  pane: "left" | "right";
  /** Called with undefined to go back to the default. */
  onResize: (width: number | undefined) => void;
}

const keySteps: Record<string, number> = { ArrowLeft: -24, ArrowRight: 24 };

export function Splitter({ label, width, min, max, pane, onResize }: SplitterProps) {
  const dragStart = useRef({ x: 0, width: 0 });
  const move = (from: number, by: number) =>
    onResize(Math.round(Math.max(min, Math.min(max, pane === "left" ? from + by : from - by))));
  return (
    <div
      role="separator"
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={min}
      aria-valuemax={max}
      tabIndex={0}
      className="relative z-10 w-px flex-none cursor-col-resize touch-none bg-line after:absolute after:inset-y-0 after:-right-1 after:-left-0.5 hover:bg-line-strong active:bg-accent"
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
        dragStart.current = { x: event.clientX, width };
      }}
      onPointerMove={(event) => {
        if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
        move(dragStart.current.width, event.clientX - dragStart.current.x);
      }}
      onDoubleClick={() => onResize(undefined)}
      onKeyDown={(event) => {
        const step = keySteps[event.key];
        if (step) move(width, step);
      }}
    />
  );
}
