import clsx from "clsx";
import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";

// Kept outside the rows, which are unmounted when they scroll out of view.
export const useOpenFolds = create<Record<string, boolean>>(() => ({}));

export function useFold(id: string): [open: boolean, toggle: () => void] {
  const open = useOpenFolds((folds) => folds[id] ?? false);
  return [open, () => useOpenFolds.setState({ [id]: !open })];
}

interface FoldProps {
  id: string;
  icon: LucideIcon;
  summary: ReactNode;
  /** Absent when the details are drawn as rows of their own. */
  children?: ReactNode;
}

/** One line that opens to show its details. */
export function Fold({ id, icon: Icon, summary, children }: FoldProps) {
  const [open, toggle] = useFold(id);
  return (
    <div>
      <button
        type="button"
        aria-expanded={open}
        onClick={toggle}
        className="-mx-1.5 flex h-[30px] w-[calc(100%+12px)] items-center gap-2 rounded-md px-1.5 text-left text-soft hover:bg-hover"
      >
        <Icon className="text-faint" />
        <span className="flex min-w-0 flex-1 items-center gap-1.5">{summary}</span>
        <ChevronRight className={clsx("size-3 text-faint", open && "rotate-90")} />
      </button>
      {open && children && <div className="mt-0.5 mb-2 ml-[22px] space-y-2">{children}</div>}
    </div>
  );
}
