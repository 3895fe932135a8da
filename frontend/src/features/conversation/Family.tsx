import { useAgent } from "@/state/agents";
import { href } from "@/state/route";
import { formatCost } from "@/ui/format";
import { describeCost, treeUsage } from "@/ui/usage";
import type { Agent } from "@sdk";
import { ChevronRight, CornerLeftUp } from "lucide-react";

/** Leads from a subagent to its parent. A narrow tile has room only for its icon. */
export function ParentLink({ agent }: { agent: Agent }) {
  const title = useAgent(agent.parent ?? undefined)?.title ?? "Its parent";
  if (!agent.parent) return null;
  return (
    <span className="-mr-1 -ml-1.5 flex flex-none items-center text-faint">
      <a
        href={href({ screen: "agent", id: agent.parent })}
        aria-label={`Parent: ${title}`}
        title={`Go to its parent, “${title}”`}
        draggable={false}
        className="flex h-6 items-center rounded-md px-1.5 hover:bg-selected hover:text-ink"
      >
        <CornerLeftUp className="@lg:hidden" />
        <bdi className="max-w-24 truncate @2xl:max-w-48 @max-lg:hidden">{title}</bdi>
      </a>
      <ChevronRight aria-hidden className="size-3 @max-lg:hidden" />
    </span>
  );
}

/** What a whole tree has cost, which no one conversation shows. */
export function TreeCost({ agent }: { agent: Agent }) {
  const usage = treeUsage(agent);
  if (!agent.subagentUsage || usage.costUsd === undefined) return null;
  return (
    <span
      title="Spent by this agent and its subagents"
      className="flex-none text-small text-faint tabular-nums @max-md:hidden"
    >
      {describeCost(usage)}
      {agent.budget.usd ? ` of ${formatCost(agent.budget.usd)}` : ""}
    </span>
  );
}
