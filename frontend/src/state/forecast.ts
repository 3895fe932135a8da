import { count, listed } from "@/ui/format";
import type { Agent, Clash } from "@sdk";
import { create } from "zustand";
import { useAgents } from "./agents";

/** The agent whose forecast conflicts are being shown. */
export const useForecastDialog = create<{ agentId?: string }>(() => ({}));

export function openForecast(agentId: string): void {
  useForecastDialog.setState({ agentId });
}

export function closeForecast(): void {
  useForecastDialog.setState({ agentId: undefined });
}

type Titles = (id: string) => string | undefined;

const storedTitles: Titles = (id) => useAgents.getState().byId.get(id)?.agent.title;

function rivalName(agent: Agent, clash: Clash, titles: Titles): string {
  if (!clash.with) return agent.checkouts.find(({ root }) => root === clash.root)?.baseBranch || "the base branch";
  const title = titles(clash.with);
  return title ? `“${title}”` : "another agent";
}

/** One line on whom an agent's work would conflict with, or nothing if it merges cleanly. */
export function clashSummary(agent: Agent, titles: Titles = storedTitles): string | undefined {
  const rivals = new Map<string, string>();
  for (const clash of agent.clashes ?? []) {
    const name = rivalName(agent, clash, titles);
    rivals.set(clash.with ?? name, name);
  }
  if (rivals.size === 0) return undefined;
  const names = [...rivals.values()];
  return `Will conflict with ${listed(names.length > 3 ? [...names.slice(0, 2), count(names.length - 2, "other")] : names)}`;
}
