import { useOffer } from "@/state/offers";
import { askOnTheSide } from "@/state/sideQuestions";
import { formatTokens } from "@/ui/budget";
import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import { Popover } from "@/ui/Popover";
import type { Agent, ContextUse } from "@sdk";
import clsx from "clsx";
import { Split } from "lucide-react";
import { useState } from "react";
import { describeFullness, describeUse, fullness, handoverQuestion, suggestsSplitting } from "./context";
import { AgentBudget, Section, Spending } from "./Spending";

const nearlyFull = 0.8;

/** How full the context is. It opens to that, what the agent has spent, and its budget. */
export function ContextRing({ agent }: { agent: Agent }) {
  const [open, setOpen] = useState(false);
  useOffer("show-context", () => setOpen(true));
  const { context } = agent;
  const compacted = context.compactions > 0 ? `, ${count(context.compactions, "compaction")}` : "";
  const label = `Context, cost and budget: ${describeFullness(context)}${compacted}`;
  const split = () => {
    setOpen(false);
    askOnTheSide(agent.id, handoverQuestion, true);
  };
  return (
    <Popover
      label="Context, cost and budget"
      align="end"
      className="w-80 divide-y"
      open={open}
      onOpenChange={setOpen}
      trigger={
        <button
          type="button"
          aria-label={label}
          title={label}
          className="flex h-7 flex-none items-center gap-1 rounded-md px-1.5 hover:bg-selected data-[state=open]:bg-selected"
        >
          <Ring share={fullness(context)} />
          {compacted && (
            <span className={clsx("text-tiny", suggestsSplitting(context) ? "text-needs-you" : "text-faint")}>
              ×{context.compactions}
            </span>
          )}
        </button>
      }
    >
      <Section title="Context" aside={describeFullness(context)}>
        <Parts context={context} />
        <p className="text-small text-faint">
          {describeUse(agent)}
          {compacted && <span className="block">Compacted {count(context.compactions, "time")} to make room</span>}
        </p>
        {suggestsSplitting(context) && (
          <div className="space-y-2 rounded-lg bg-needs-you-wash p-2.5">
            <p>Each compaction loses detail. A new agent with a short brief may do the rest better.</p>
            <Button small icon={Split} onClick={split}>
              Write a brief for a new agent
            </Button>
          </div>
        )}
      </Section>
      <Spending agent={agent} />
      <AgentBudget agent={agent} />
    </Popover>
  );
}

function Ring({ share }: { share: number | undefined }) {
  const circle = { cx: 8, cy: 8, r: 7, pathLength: 100 };
  return (
    <svg aria-hidden viewBox="0 0 16 16" fill="none" strokeWidth={2} className="size-4">
      <circle {...circle} className="stroke-line-strong/70" />
      {share === undefined ? (
        <text x={8} y={11} textAnchor="middle" className="fill-faint text-[8.5px] font-semibold">
          ?
        </text>
      ) : (
        <circle
          {...circle}
          transform="rotate(-90 8 8)"
          strokeLinecap="round"
          strokeDasharray={`${share * 100} 100`}
          className={share >= nearlyFull ? "stroke-needs-you" : "stroke-soft"}
        />
      )}
    </svg>
  );
}

// Colour means state, so the parts differ only in shade.
const shade = (index: number, parts: number) => ({ opacity: 1 - (0.75 * index) / Math.max(1, parts - 1) });

function Parts({ context }: { context: ContextUse }) {
  const parts = context.parts?.filter(({ tokens }) => tokens > 0) ?? [];
  const share = fullness(context);
  const fill = share !== undefined && share >= nearlyFull ? "bg-needs-you" : "bg-soft";
  return (
    <>
      {share !== undefined && (
        <div className="flex h-1.5 gap-px overflow-hidden rounded-full bg-line">
          {(parts.length > 0 ? parts : [{ tokens: context.used }]).map(({ tokens }, index) => (
            <div
              key={index}
              className={`min-w-0.5 ${fill}`}
              style={{ width: `${(100 * tokens) / context.size}%`, ...shade(index, parts.length) }}
            />
          ))}
        </div>
      )}
      {parts.length > 0 && (
        <ul aria-label="What takes up the context, estimated" className="text-small text-soft">
          {parts.map(({ name, tokens }, index) => (
            <li key={index} className="flex items-center gap-2">
              <span className={`size-2 flex-none rounded-xs ${fill}`} style={shade(index, parts.length)} />
              <span className="flex-1 truncate first-letter:uppercase">{name}</span>
              <span className="tabular-nums">~{formatTokens(tokens)}</span>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
