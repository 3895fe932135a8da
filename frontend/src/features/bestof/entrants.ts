import { formatCost } from "@/ui/format";
import type { BestOfEstimate, Harness } from "@sdk";

export const minCandidates = 2;
export const maxCandidates = 8;

/** Splits at the first colon, as the daemon does. */
export function readName(name: string, aliases: Record<string, string> = {}): { harness: string; model: string } {
  const [harness = "", ...rest] = ((Object.hasOwn(aliases, name) ? aliases[name] : undefined) ?? name).split(":");
  return { harness, model: rest.join(":") };
}

/** Takes a host from after the last @, unless that is a model's version, as the daemon does. */
export function splitHost(whole: string, hosts: string[]): { name: string; host: string } {
  const [, name = whole, host = ""] = /^(.*)@([^@]+)$/s.exec(whole) ?? [];
  const isVersion = name.includes(":") && /^(\d|latest$)/.test(host) && !hosts.includes(host);
  return isVersion ? { name: whole, host: "" } : { name, host };
}

export function withHost(name: string, host: string): string {
  return host ? `${name}@${host}` : name;
}

export function writeName(harness: string, model: string): string {
  return model ? `${harness}:${model}` : harness;
}

type Offered = Pick<Harness, "name" | "state" | "terminal" | "scripted">;

/** A ready harness that is not among these yet, or else the last of them again. */
export function nextName(names: string[], harnesses: Offered[], fallback: string): string {
  const used = names.map((name) => readName(splitHost(name, []).name).harness);
  const fresh = harnesses.find(
    ({ name, state, terminal, scripted }) => state === "ready" && !terminal && !scripted && !used.includes(name),
  );
  return fresh?.name ?? names.at(-1) ?? fallback;
}

/** The names that were typed, with enough added to compare. */
export function firstNames(typed: string[], chosen: string, harnesses: Offered[]): string[] {
  const names = typed.length > 0 ? [...typed] : [chosen];
  while (names.length < minCandidates) names.push(nextName(names, harnesses, chosen));
  return names;
}

export function describeTotals({ typicalUsd, budgetUsd }: BestOfEstimate): string {
  const typical =
    typicalUsd === undefined
      ? "Each does the whole task."
      : `About ${formatCost(typicalUsd)}, going by your recent agents.`;
  return `${typical} ${budgetUsd ? `Their budgets come to ${formatCost(budgetUsd)}.` : "No budget limits their cost."}`;
}
