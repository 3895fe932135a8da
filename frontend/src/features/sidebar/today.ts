import { boundedParts, formatAmount, spentOf } from "@/ui/budget";
import { describeCost, hasUnpriced, isSpent } from "@/ui/usage";
import type { Settings, Usage } from "@sdk";

const lowShare = 0.8;

/** Today's spending in a few words, against the part of the daily budget that is nearest its end. */
export function describeToday(
  usage: Usage,
  { dailyBudget, unpriced }: Settings,
): { text: string; low: boolean } | undefined {
  const spent = spentOf(usage, unpriced);
  const [nearest] = boundedParts(dailyBudget)
    .map((part) => ({ part, limit: dailyBudget[part] ?? 0 }))
    .map(({ part, limit }) => ({ part, limit, share: spent[part] / limit }))
    .sort((a, b) => b.share - a.share);
  if (!nearest) {
    if (!isSpent(usage)) return undefined;
    return { text: usage.costUsd === undefined ? "Cost unknown" : `${describeCost(usage)} today`, low: false };
  }
  const { part, limit, share } = nearest;
  const [figure = ""] = formatAmount(part, spent[part]).split(" ");
  const estimate = part === "usd" && hasUnpriced(usage) ? "≈ " : "";
  return { text: `${estimate}${figure} of ${formatAmount(part, limit)}`, low: share >= lowShare };
}
