import type { ReactNode } from "react";

interface PageProps {
  title: string;
  /** What follows the title. */
  header?: ReactNode;
  /** Names what is shown below the header. Each view starts at its top. */
  view?: string;
  children: ReactNode;
}

/** A titled screen with one scrolling column. */
export function Page({ title, header, view, children }: PageProps) {
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <header className="pane-header">
        <h1 className="text-prose font-semibold">{title}</h1>
        {header}
      </header>
      <div key={view} className="flex-1 overflow-y-auto">
        <div className="mx-auto flex min-h-full max-w-3xl flex-col gap-8 px-6 py-7">{children}</div>
      </div>
    </div>
  );
}

export function Section({ title, action, children }: { title: string; action?: ReactNode; children?: ReactNode }) {
  return (
    <section aria-label={title} className="space-y-2">
      <div className="flex min-h-6 items-center justify-between">
        <h2 className="font-semibold">{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}

interface SettingRowProps {
  name: string;
  detail?: ReactNode;
  control?: ReactNode;
  /** Drawn below, at full width. */
  children?: ReactNode;
}

/** One line of a card of settings. */
export function SettingRow({ name, detail, control, children }: SettingRowProps) {
  return (
    <div role="group" aria-label={name} className="space-y-2.5 px-3.5 py-2.5">
      <div className="flex items-center gap-6">
        <div className="min-w-0 flex-1 wrap-anywhere">
          <p className="font-medium">{name}</p>
          {detail && <p className="text-small text-soft">{detail}</p>}
        </div>
        <div className="flex flex-none items-center gap-1.5">{control}</div>
      </div>
      {children}
    </div>
  );
}
