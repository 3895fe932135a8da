import type { Terminal } from "@sdk";
import clsx from "clsx";
import { SquareTerminal, X } from "lucide-react";
import { Tabs } from "radix-ui";

interface ShellTabsProps {
  shells: Terminal[];
  names: string[];
  chosen: string;
  onClose: (shell: Terminal) => void;
  /** A click, unlike the arrow keys, goes on into the terminal. */
  onEnter: (id: string) => void;
}

/** Keeps a tab in sight in a list that is too long for its tile. */
function reveal(tab: HTMLElement | null) {
  const list = tab?.parentElement;
  if (!tab || !list) return;
  const frame = requestAnimationFrame(() => {
    list.scrollLeft = tab.offsetLeft - (list.clientWidth - tab.offsetWidth) / 2;
  });
  return () => cancelAnimationFrame(frame);
}

export function ShellTabs({ shells, names, chosen, onClose, onEnter }: ShellTabsProps) {
  return (
    <Tabs.List aria-label="Terminals" className="relative flex min-w-0 gap-0.5 overflow-x-auto [scrollbar-width:none]">
      {shells.map((shell, index) => (
        <Tabs.Trigger
          key={shell.id}
          ref={shell.id === chosen ? reveal : undefined}
          value={shell.id}
          title={shell.path}
          className="group/shell flex h-6 flex-none items-center gap-1.5 rounded-md pr-1 pl-2 text-small text-soft hover:bg-hover aria-selected:bg-selected aria-selected:text-ink"
          onClick={() => onEnter(shell.id)}
          onAuxClick={({ button }) => button === 1 && onClose(shell)}
          onKeyDown={({ key }) => key === "Delete" && onClose(shell)}
        >
          <SquareTerminal className={clsx(!shell.running && "opacity-45")} />
          <span dir="auto" className="max-w-32 truncate">
            {names[index]}
          </span>
          {!shell.running && <span className="sr-only">, ended</span>}
          <span
            aria-hidden
            title="Close (Delete)"
            className="grid size-4 place-items-center rounded opacity-0 group-hover/shell:opacity-100 group-aria-selected/shell:opacity-100 hover:bg-line"
            onMouseDown={(event) => event.stopPropagation()}
            onClick={(event) => {
              event.stopPropagation();
              onClose(shell);
            }}
          >
            <X className="size-3!" />
          </span>
        </Tabs.Trigger>
      ))}
    </Tabs.List>
  );
}
