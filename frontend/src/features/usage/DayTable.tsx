import { useAgent } from "@/state/agents";
import { useHarness } from "@/state/queries";
import { href } from "@/state/route";
import type { AgentUsage, Day, Usage } from "@sdk";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { byCost, dayName, figures } from "./figures";

const figureCell = "w-22 pr-3.5 text-right tabular-nums";

/** One row for each day, which opens to show its agents. The first day is today. */
export function DayTable({ days }: { days: Day[] }) {
  const today = days[0]?.date ?? "";
  return (
    <div className="overflow-hidden card">
      <table className="w-full table-fixed">
        <thead>
          <tr className="h-8 text-small text-faint">
            <th className="pl-9 text-left font-normal">Day</th>
            {figures.map(({ name }) => (
              <th key={name} className={`${figureCell} font-normal`}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        {days.map((day) => (
          <DayRows key={day.date} day={day} today={today} />
        ))}
      </table>
    </div>
  );
}

function DayRows({ day: { date, usage, agents = [] }, today }: { day: Day; today: string }) {
  const [open, setOpen] = useState(date === today);
  return (
    <tbody className="border-t">
      <tr className="font-medium">
        <th scope="row" className="font-medium">
          <button
            type="button"
            aria-expanded={open}
            disabled={agents.length === 0}
            className="flex h-9 w-full items-center gap-2.5 pl-3.5"
            onClick={() => setOpen(!open)}
          >
            <ChevronRight className={clsx("size-3 text-faint", open && "rotate-90", !agents.length && "invisible")} />
            {dayName(date, today)}
          </button>
        </th>
        <Figures usage={usage} />
      </tr>
      {open && byCost(agents).map((share) => <AgentRow key={share.agent} share={share} />)}
    </tbody>
  );
}

function AgentRow({ share: { agent, title, harness, usage } }: { share: AgentUsage }) {
  const name = useAgent(agent)?.title ?? title;
  const label = useHarness(harness)?.label ?? harness;
  return (
    <tr className="h-8 text-soft hover:bg-hover">
      <th scope="row" className="pl-9 font-normal">
        <a href={href({ screen: "agent", id: agent })} className="flex items-baseline gap-2 hover:text-ink">
          <bdi className="truncate">{name}</bdi>
          <span className="flex-none text-small text-faint">{label}</span>
        </a>
      </th>
      <Figures usage={usage} />
    </tr>
  );
}

function Figures({ usage }: { usage: Usage }) {
  return figures.map(({ name, of }) => (
    <td key={name} className={figureCell}>
      {of(usage)}
    </td>
  ));
}
