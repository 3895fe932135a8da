import { formatCost } from "@/ui/format";
import type { SideAnswer } from "@sdk";

export function describeSource({ forked, usage: { costUsd } }: SideAnswer): string {
  const source = forked ? "From the harness's own context" : "From Spinney's record of the conversation";
  return costUsd === undefined ? source : `${source} · ${formatCost(costUsd)}`;
}

/** The agent never saw the exchange, so a message about it has to carry it. The user's own words go after. */
export function quoteExchange(question: string, { answer }: SideAnswer): string {
  const quoted = answer.trim().replace(/^/gm, "> ");
  return `I asked on the side: ${question}\n\nThe answer was:\n${quoted}\n\n`;
}
