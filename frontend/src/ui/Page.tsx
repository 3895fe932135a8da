import type { ReactNode } from "react";

/** A titled screen with one scrolling column. */
export function Page({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <header className="pane-header">
        <h1 className="text-prose font-semibold">{title}</h1>
      </header>
      <div className="flex-1 overflow-y-auto">
        <div className="mx-auto flex min-h-full max-w-3xl flex-col gap-8 px-6 py-7">{children}</div>
      </div>
    </div>
  );
}

export function Section({ title, action, children }: { title: string; action?: ReactNode; children?: ReactNode }) {
  return (
    <section aria-label={title} className="space-y-2">
      <div className="flex h-6 items-center justify-between">
        <h2 className="font-semibold">{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}
