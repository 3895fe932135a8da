import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

/** Fills a pane that has nothing else to show. */
export function Empty({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <div className="flex h-full min-w-0 flex-1 flex-col items-center justify-center gap-1 p-8 text-center">
      <div className="mb-2 grid size-10 place-items-center card text-faint">
        <Icon className="size-[18px]" />
      </div>
      <h2 className="text-prose font-semibold">{title}</h2>
      {children && <div className="max-w-96 text-balance text-soft wrap-anywhere">{children}</div>}
      {action && <div className="mt-3 max-w-full">{action}</div>}
    </div>
  );
}

/** Still bars that hold the place of something on its way. */
export function Loading({ label }: { label: string }) {
  return (
    <div role="status" aria-label={label} className="flex-1 space-y-3 p-5">
      <div className="h-3 w-2/3 rounded bg-hover" />
      <div className="h-3 w-5/6 rounded bg-hover" />
      <div className="h-3 w-1/2 rounded bg-hover" />
    </div>
  );
}
