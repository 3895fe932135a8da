import { boundedParts, formatAmount, parseAmount, spentOf, type Unpriced } from "@/ui/budget";
import { count } from "@/ui/format";
import type { Autopilot, Budget, StartAutopilot } from "@sdk";

const titles: Record<Autopilot["state"], string> = {
  watching: "Autopilot is watching",
  fixing: "Autopilot is fixing",
  ready: "Autopilot is done: ready to merge",
  stopped: "Autopilot stopped",
};

export function describeAutopilot(autopilot: Autopilot, unpriced?: Unpriced): { title: string; progress: string } {
  const { state, rounds, maxRounds, budget } = autopilot;
  const spent = spentOf(autopilot.spent, unpriced);
  const limits = boundedParts(budget).map(
    (part) => `${formatAmount(part, spent[part]).split(" ")[0] ?? ""} of ${formatAmount(part, budget[part] ?? 0)}`,
  );
  return { title: titles[state], progress: [`${rounds} of ${count(maxRounds, "round")}`, ...limits].join(" · ") };
}

export const limitLabels = { rounds: "Rounds", usd: "Dollars", tokens: "Tokens", minutes: "Minutes" };
export type TypedLimits = Partial<Record<keyof typeof limitLabels, string>>;

/** Reads the dialog's fields, or throws what is wrong with them. */
export function parseLimits(typed: TypedLimits): Omit<StartAutopilot, "note"> {
  const rounds = typed.rounds?.trim();
  if (rounds && !/^([1-9]\d?|100)$/.test(rounds)) throw new Error("Rounds: Enter a whole number from 1 to 100.");
  const budget: Budget = {};
  for (const part of ["usd", "tokens", "minutes"] as const) {
    const { amount, problem } = parseAmount(part, typed[part] ?? "");
    if (problem) throw new Error(`${limitLabels[part]}: ${problem}`);
    if (amount) budget[part] = amount;
  }
  return { maxRounds: rounds ? Number(rounds) : undefined, budget };
}
