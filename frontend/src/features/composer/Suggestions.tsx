import { menuItem } from "@/ui/Menu";
import clsx from "clsx";
import { useId, useState, type KeyboardEvent, type ReactNode } from "react";
import { isPlain } from "@/ui/typing";

const arrows: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** A list that is steered from a text field, which keeps the focus. New text starts it from the top. */
export function useSuggestions<T>(options: T[], text: string) {
  const id = useId();
  const [chosen, setChosen] = useState({ text, index: 0 });
  const index = chosen.text === text ? Math.min(chosen.index, options.length - 1) : 0;
  const highlight = (next: number) => setChosen({ text, index: next });
  const shown = options.length > 0;
  return {
    id,
    options,
    index,
    highlight,
    active: options[index],
    fieldProps: {
      "aria-autocomplete": "list" as const,
      "aria-controls": shown ? id : undefined,
      "aria-activedescendant": shown ? `${id}-${index}` : undefined,
    },
    onArrow: (event: KeyboardEvent) => {
      const step = arrows[event.key];
      if (!step || !shown || !isPlain(event.nativeEvent)) return;
      event.preventDefault();
      const next = (index + step + options.length) % options.length;
      highlight(next);
      document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
    },
  };
}

interface SuggestionsProps<T> {
  label: string;
  list: ReturnType<typeof useSuggestions<T>>;
  onPick: (option: T) => void;
  className: string;
  children: (option: T) => ReactNode;
}

export function Suggestions<T>({ label, list, onPick, className, children }: SuggestionsProps<T>) {
  if (list.options.length === 0) return null;
  return (
    <ul
      id={list.id}
      role="listbox"
      aria-label={label}
      tabIndex={-1}
      className={className}
      onMouseDown={(event) => event.preventDefault()}
    >
      {list.options.map((option, index) => (
        <li
          key={index}
          id={`${list.id}-${index}`}
          role="option"
          aria-selected={index === list.index}
          className={clsx(menuItem, index === list.index && "bg-selected")}
          onMouseMove={() => index !== list.index && list.highlight(index)}
          onClick={() => onPick(option)}
        >
          {children(option)}
        </li>
      ))}
    </ul>
  );
}
