import clsx from "clsx";
import { ChevronRight, Navigation } from "lucide-react";
import { useFold } from "./Fold";
import type { Round } from "./rounds";

/** What autopilot told the agent. Much of it is others' words, so it is plain text and does not look like the user's. */
export function RoundPrompt({ id, round: { heading, summary, facts } }: { id: string; round: Round }) {
  const [open, toggle] = useFold(id);
  return (
    <div role="group" aria-label={heading} className="my-2 divide-y overflow-clip rounded-card border bg-inset">
      <button
        type="button"
        aria-expanded={open}
        className="flex w-full gap-2.5 rounded-card px-3.5 py-2.5 text-left -outline-offset-2"
        onClick={toggle}
      >
        <Navigation className="mt-[3px] text-working" />
        <span className="min-w-0 flex-1">
          <span className="block font-medium">{heading}</span>
          <span dir="auto" className="block text-soft first-letter:uppercase wrap-anywhere">
            {summary}
          </span>
        </span>
        <ChevronRight className={clsx("mt-1 size-3 text-faint", open && "rotate-90")} />
      </button>
      {open && (
        <pre
          role="group"
          aria-label="What the agent was told"
          tabIndex={0}
          className="max-h-96 overflow-y-auto bg-page px-3.5 py-2.5 text-small whitespace-pre-wrap text-soft -outline-offset-2 wrap-anywhere"
        >
          {facts}
        </pre>
      )}
    </div>
  );
}
