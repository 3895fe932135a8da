import type { ReactNode } from "react";

interface PartProps {
  title: string;
  note?: ReactNode;
  action?: ReactNode;
  children: ReactNode;
}

/** One titled part of the pane. */
export function Part({ title, note, action, children }: PartProps) {
  return (
    <section aria-label={title} className="space-y-2">
      <div className="flex min-h-6 items-center gap-2">
        <h3 className="flex-none font-semibold">{title}</h3>
        <p className="min-w-0 flex-1 truncate text-small text-faint">{note}</p>
        {action}
      </div>
      {children}
    </section>
  );
}
