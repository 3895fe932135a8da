import { count } from "@/ui/format";
import { useSize } from "@/ui/useSize";
import clsx from "clsx";
import { useMemo, useState, type KeyboardEvent, type ReactNode } from "react";
import { cardAfterKey, cardHeight, layOut, type Layout } from "./layout";
import type { Linked } from "./stages";

/** What the graph tells a card of its place. */
export interface CardPlace {
  flow: Layout["flow"];
  selected: boolean;
  /** It leads to the selected step or follows it, where no line shows that. */
  linked: boolean;
  /** Tab stops at one card, and the arrows reach the rest. */
  tabStop: boolean;
}

interface GraphProps<Step> {
  steps: readonly Step[];
  selected: string | undefined;
  /** Draws a StepCard. */
  children: (step: Step, place: CardPlace) => ReactNode;
}

export function focusStep(within: Element | null, id?: string): void {
  const wanted = id === undefined ? '[data-step][tabindex="0"]' : `[data-step="${CSS.escape(id)}"]`;
  within?.querySelector<HTMLElement>(wanted)?.focus();
}

/** A plan's steps and the lines between them, laid out for the width that there is. */
export function Graph<Step extends Linked>({ steps, selected, children }: GraphProps<Step>) {
  const [measured, size] = useSize();
  const width = size?.width ?? 0;
  const { flow, height, cardWidth, cards, links, headings } = useMemo(() => layOut(steps, width), [steps, width]);
  const [focused, setFocused] = useState<string>();
  const byId = new Map(steps.map((step) => [step.id, step]));
  const tabStop = [focused, selected, cards[0]?.id].find((id) => id !== undefined && byId.has(id));
  const follows = (id = "", other = "") => byId.get(id)?.after?.includes(other) === true;

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.altKey || event.ctrlKey || event.metaKey || tabStop === undefined) return;
    const next = cardAfterKey(cards, tabStop, event.key);
    if (next === undefined) return;
    event.preventDefault();
    focusStep(event.currentTarget, next);
  };
  return (
    <div ref={measured} className="relative flex-none" style={{ height }} data-flow={flow}>
      <svg aria-hidden className="absolute inset-0 size-full overflow-visible fill-none">
        {links.map(({ from, to, path }) => (
          <path
            key={JSON.stringify([from, to])}
            d={path}
            className={clsx(from === selected || to === selected ? "stroke-accent stroke-[1.75]" : "stroke-faint")}
          />
        ))}
      </svg>
      {headings.map(({ stage, steps, y }) => (
        <p
          key={stage}
          style={{ top: y }}
          className="absolute inset-x-0 flex h-6 items-center gap-2 text-small text-faint"
        >
          Stage {stage} · {count(steps, "step")}
          <span className="flex-1 border-t" />
        </p>
      ))}
      <ul aria-label="Steps" onKeyDown={onKeyDown}>
        {cards.map(({ id, x, y }) => {
          const step = byId.get(id);
          const linked = flow === "wrapped" && (follows(id, selected) || follows(selected, id));
          return (
            <li
              key={id}
              style={{ left: x, top: y, width: cardWidth, height: cardHeight }}
              className="group/step absolute"
              onFocus={() => setFocused(id)}
            >
              {step && children(step, { flow, selected: id === selected, linked, tabStop: id === tabStop })}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
