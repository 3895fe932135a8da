import { fileId, rootNames } from "@/ui/roots";
import type { FileRef } from "@sdk";
import clsx from "clsx";
import { X } from "lucide-react";
import { Toolbar } from "radix-ui";
import { useCallback } from "react";
import { useShallow } from "zustand/react/shallow";
import { sameFile } from "./paths";
import type { Tabs } from "./tabs";
import { keyOf, useUnsaved } from "./unsaved";

interface FileTabsProps extends Tabs {
  agentId: string;
  onOpen: (file: FileRef, glance: boolean) => void;
  onClose: (file: FileRef) => void;
}

export function FileTabs({ agentId, tabs, active, glanced, onOpen, onClose }: FileTabsProps) {
  const unsaved = useUnsaved(useShallow(({ byKey }) => tabs.map((tab) => byKey.has(keyOf(agentId, tab)))));
  const whole = ({ root, path }: FileRef) => `${root}/${path}`;
  const names = rootNames(tabs.map(whole));
  const reveal = useCallback((tab: HTMLElement | null) => {
    const bar = tab?.parentElement;
    if (!tab || !bar) return;
    bar.scrollLeft = Math.min(
      tab.offsetLeft,
      Math.max(bar.scrollLeft, tab.offsetLeft + tab.offsetWidth - bar.clientWidth),
    );
  }, []);
  return (
    <Toolbar.Root
      aria-label="Open files"
      className="relative flex h-8 flex-none overflow-x-auto overflow-y-hidden bg-inset shadow-[inset_0_-1px_var(--color-line)] [scrollbar-width:none]"
      onWheel={({ currentTarget, deltaY }) => (currentTarget.scrollLeft += deltaY)}
    >
      {tabs.map((tab, index) => {
        const current = sameFile(tab, active);
        const name = names.get(whole(tab)) ?? tab.path;
        return (
          <div
            key={fileId(tab)}
            ref={current ? reveal : undefined}
            className={clsx("group/file flex flex-none items-center border-r pr-1", current ? "bg-page" : "text-soft")}
            onAuxClick={({ button }) => button === 1 && onClose(tab)}
          >
            <Toolbar.Button
              title={tab.path}
              aria-current={current}
              className={clsx("h-full max-w-48 truncate pr-1 pl-3 text-small", sameFile(tab, glanced) && "italic")}
              onClick={() => onOpen(tab, false)}
              onKeyDown={({ key }) => key === "Delete" && onClose(tab)}
            >
              <bdi>{name}</bdi>
              {unsaved[index] && <span className="sr-only"> (unsaved)</span>}
            </Toolbar.Button>
            <button
              type="button"
              tabIndex={-1}
              aria-label={`Close ${name}`}
              className="group/close grid size-5 place-items-center rounded text-faint hover:bg-selected hover:text-ink"
              onClick={() => onClose(tab)}
            >
              {unsaved[index] && <span className="size-2 rounded-full bg-soft group-hover/close:hidden" />}
              <X
                className={clsx(
                  "size-3",
                  unsaved[index] ? "hidden group-hover/close:block" : !current && "invisible group-hover/file:visible",
                )}
              />
            </button>
          </div>
        );
      })}
    </Toolbar.Root>
  );
}
