import { Hand } from "lucide-react";
import type { ReactNode } from "react";

/** Something that holds an agent until the user answers. */
export function WaitingCard({ label, title, children }: { label: string; title: string; children: ReactNode }) {
  return (
    <section data-waiting tabIndex={-1} aria-label={label} className="my-2 space-y-2.5 card border-needs-you/50 p-3">
      <h2 className="flex gap-2 font-semibold">
        <Hand className="mt-[3px] text-needs-you" />
        <span className="min-w-0 wrap-anywhere">{title}</span>
      </h2>
      {children}
    </section>
  );
}
