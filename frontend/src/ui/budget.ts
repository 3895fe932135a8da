import type { Budget, Capabilities, Settings, Usage } from "@sdk";
import { count, formatCost, listed } from "./format";
import { hasUnpriced, totalTokens } from "./usage";

export const budgetParts = ["usd", "tokens", "turns", "minutes"] as const;

export type BudgetPart = (typeof budgetParts)[number];
export type Amounts = Record<BudgetPart, number>;
export type Unpriced = Settings["unpriced"];

/** "950", "12.4K", "2M". */
export function formatTokens(tokens: number): string {
  return tokens.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
}

/** An amount with its unit: "$5.00", "2M tokens", "1 turn". */
export function formatAmount(part: BudgetPart, amount: number): string {
  if (part === "usd") return formatCost(amount);
  if (part === "tokens") return amount === 1 ? "1 token" : `${formatTokens(amount)} tokens`;
  return part === "turns" ? count(amount, "turn") : count(Number(amount.toFixed(amount < 1 ? 2 : 1)), "minute");
}

export function boundedParts(budget: Budget): BudgetPart[] {
  return budgetParts.filter((part) => budget[part]);
}

/** "$5.00 and 20 turns". Empty for a budget that bounds nothing. */
export function describeBudget(budget: Budget, parts = boundedParts(budget)): string {
  return listed(parts.map((part) => formatAmount(part, budget[part] ?? 0)));
}

/** What a budget counts as spent. Its dollars include a stand-in for the work whose cost was not reported. */
export function spentOf(usage: Usage, unpriced: Unpriced | undefined): Amounts {
  const standIn = (amount = 0, perDollar = 0) => (perDollar > 0 ? amount / perDollar : 0);
  return {
    usd:
      (usage.costUsd ?? 0) +
      standIn(usage.unpricedTokens, unpriced?.tokensPerUsd) +
      standIn((usage.unpricedSeconds ?? 0) / 60, unpriced?.minutesPerUsd),
    tokens: totalTokens(usage),
    turns: usage.turns,
    minutes: usage.seconds / 60,
  };
}

export function usedUpParts(budget: Budget, spent: Amounts): BudgetPart[] {
  return boundedParts(budget).filter((part) => spent[part] >= (budget[part] ?? 0));
}

/** Raises each part that is used up to twice its size, or further if the spending is far past it. */
export function raiseBudget(budget: Budget, spent: Amounts): Budget {
  const raised = { ...budget };
  for (const part of usedUpParts(budget, spent)) {
    const limit = budget[part] ?? 0;
    raised[part] = Number((limit * (Math.round(spent[part] / limit) + 1)).toPrecision(12));
  }
  return raised;
}

/** What counts as a dollar where a harness reports no cost. Undefined where that does not arise. */
export function describeUnpriced(
  { tokensPerUsd, minutesPerUsd }: Unpriced,
  capabilities: Capabilities | undefined,
  usage?: Usage,
): string | undefined {
  const [tokens, minutes] = [formatAmount("tokens", tokensPerUsd), `${formatAmount("minutes", minutesPerUsd)} of work`];
  // A custom harness is known to report a figure only once it has.
  if (capabilities && !capabilities.cost && usage?.costUsd === undefined) {
    return capabilities.tokens || usage?.unpricedTokens
      ? `This harness reports no cost, so a budget counts ${tokens} as $1.`
      : `This harness reports neither cost nor tokens, so a budget counts ${minutes} as $1.`;
  }
  if (capabilities?.cost && !(usage && hasUnpriced(usage))) return undefined;
  return `Where no cost is reported, a budget counts ${tokens} as $1, or failing those, ${minutes}.`;
}

const examples = { usd: "5 or 0.50", tokens: "500k or 2m", turns: "20", minutes: "45" };
const typedAmount = /^(\d{1,3}(?:,\d{3})+|\d*)(\.\d+)? ?([km])?$/i;
const multipliers: Record<string, number> = { k: 1e3, m: 1e6 };

/** Reads what was typed in a budget's field. Nothing typed is no limit. */
export function parseAmount(part: BudgetPart, text: string): { amount?: number; problem?: string } {
  const typed = text.trim();
  if (!typed) return {};
  const [, whole = "", fraction = "", suffix = ""] =
    typedAmount.exec(part === "usd" ? typed.replace(/^\$ ?/, "") : typed) ?? [];
  if (!(whole + fraction) || (suffix && part !== "tokens")) {
    return { problem: `Enter a number, such as ${examples[part]}.` };
  }
  const scaled = Number(whole.replaceAll(",", "") + fraction) * (multipliers[suffix.toLowerCase()] ?? 1);
  const amount = Number(scaled.toPrecision(15));
  // The API takes 0 for no limit, which is the opposite of what a person means by it.
  if (amount === 0) return { problem: "Enter more than 0, or leave it empty for no limit." };
  if (amount > 1e12) return { problem: "That is too large. Leave it empty for no limit." };
  if ((part === "tokens" || part === "turns") && !Number.isInteger(amount)) return { problem: "Enter a whole number." };
  return { amount };
}

/** An amount as its field first shows it. */
export function amountText(amount: number | undefined): string {
  return amount ? amount.toLocaleString("en-US", { maximumFractionDigits: 10 }) : "";
}
