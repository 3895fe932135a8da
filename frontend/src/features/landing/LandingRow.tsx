import { useAgent } from "@/state/agents";
import { href } from "@/state/route";
import { Age } from "@/ui/Age";
import { Button } from "@/ui/Button";
import { Problem } from "@/ui/Problem";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Landing } from "@sdk";
import { Undo2 } from "lucide-react";
import { useRef } from "react";
import { Outcome } from "./Outcome";
import { useWaysOn } from "./useWaysOn";
import { methods, states } from "./wording";

/** Only an agent's latest landing offers another try, and opens at its failure. */
export function LandingRow({ landing, latest }: { landing: Landing; latest: boolean }) {
  const { state, detail, method, roots, operation, checks = [], createdAt, endedAt } = landing;
  const agent = useAgent(landing.agent);
  const { cancel, undo, again, busy, error } = useWaysOn(landing, agent);
  const row = useRef<HTMLLIElement>(null);
  const take = (step: () => void) => () => {
    row.current?.focus(); // the button is about to go
    step();
  };
  const commits = state === "landed" ? roots.flatMap(({ to }) => (to ? [to.slice(0, 7)] : [])) : [];
  return (
    <li
      ref={row}
      tabIndex={-1}
      className="grid grid-cols-[auto_minmax(0,1fr)_auto] items-center gap-x-2.5 px-3.5 py-2.5 -outline-offset-2"
    >
      <span role="img" aria-label={states[state].label} className="self-start pt-[3px]">
        <StatusIcon status={states[state].look} />
      </span>
      <div>
        <a
          href={href({ screen: "agent", id: landing.agent })}
          dir="auto"
          className="block w-fit max-w-full truncate font-medium underline-offset-2 hover:underline"
        >
          {agent?.title ?? landing.title}
        </a>
        <p className="text-small text-faint wrap-anywhere">
          <span aria-live="polite" className="text-soft">
            {detail}
          </span>
          {commits.length > 0 && <span className="font-mono"> {commits.join(", ")}</span>}
          {` · ${methods[method].label} · `}
          {operation && checks.length === 0 && "No checks · "}
          <Age time={endedAt ?? createdAt} />
        </p>
      </div>
      <div className="flex gap-1.5">
        {cancel && (
          <Button small busy={busy} onClick={cancel}>
            Cancel
          </Button>
        )}
        {undo && (
          <Button small icon={Undo2} busy={busy} onClick={take(undo)}>
            Undo
          </Button>
        )}
        {again && latest && (
          <Button small onClick={again}>
            Land again…
          </Button>
        )}
      </div>
      <div className="col-span-2 col-start-2 mt-2 space-y-2 empty:hidden">
        <Outcome landing={landing} showFailure={latest} />
        <Problem error={error} />
      </div>
    </li>
  );
}
