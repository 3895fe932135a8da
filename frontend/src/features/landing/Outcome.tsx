import { CheckLog } from "@/state/CheckLog";
import { checkOutcome, checkStatus, hasFailed } from "@/state/checks";
import { Message } from "@/ui/Message";
import { Output } from "@/ui/Output";
import { rootNames } from "@/ui/roots";
import { StatusIcon } from "@/ui/StatusIcon";
import { Warnings } from "@/ui/Warnings";
import type { Landing } from "@sdk";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { useState } from "react";

/** A landing's checks, and why it did not go through. With showFailure, the first log of a failure starts open. */
export function Outcome({ landing, showFailure }: { landing: Landing; showFailure?: boolean }) {
  const { agent, checks = [], error, warnings } = landing;
  const [chosen, setChosen] = useState<string | null>();
  const open = chosen === undefined && showFailure ? checks.find(hasFailed) : checks.find(({ id }) => id === chosen);
  const roots = rootNames([...new Set(checks.map(({ root }) => root))]);
  return (
    <>
      {error && (
        <p className="text-soft wrap-anywhere">
          <Message text={error.message} />
        </p>
      )}
      {error?.output && <Output label="Output" text={error.output} />}
      {checks.length > 0 && (
        <div role="group" aria-label="Checks on the combined tree" className="flex flex-wrap gap-1.5">
          {checks.map((check) => (
            <button
              key={`${check.root} ${check.name}`}
              type="button"
              title="Show its output"
              aria-expanded={check === open}
              className="flex h-6 max-w-full items-center gap-1.5 rounded-md border pr-1 pl-1.5 text-small hover:bg-hover aria-expanded:bg-selected"
              onClick={() => setChosen(check === open ? null : check.id)}
            >
              <StatusIcon status={checkStatus(check)} />
              <span className="truncate text-ink">
                {roots.size > 1 && `${roots.get(check.root)}: `}
                {check.name}
              </span>
              <span className="flex-none text-soft">{checkOutcome(check)}</span>
              <ChevronRight className={clsx("size-3 text-faint", check === open && "rotate-90")} />
            </button>
          ))}
        </div>
      )}
      {open && <CheckLog agentId={agent} check={open} />}
      <Warnings warnings={warnings} />
    </>
  );
}
