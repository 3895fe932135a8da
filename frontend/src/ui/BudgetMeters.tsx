import type { Budget } from "@sdk";
import clsx from "clsx";
import { boundedParts, formatAmount, type Amounts } from "./budget";

/** How much of each limit is spent. It draws nothing for a budget that bounds nothing. */
export function BudgetMeters({ budget, spent }: { budget: Budget; spent: Amounts }) {
  return boundedParts(budget).map((part) => {
    const limit = budget[part] ?? 0;
    const share = Math.min(1, spent[part] / limit);
    const text = `${formatAmount(part, spent[part]).split(" ")[0] ?? ""} of ${formatAmount(part, limit)}`;
    return (
      <div key={part} className="flex items-center gap-3">
        <span className="min-w-36 flex-none text-soft tabular-nums">{text}</span>
        <div
          role="meter"
          aria-label={text}
          aria-valuenow={Math.round(share * 100)}
          className="h-1 flex-1 overflow-hidden rounded-full bg-line"
        >
          <div
            className={clsx("h-full rounded-full", share >= 0.8 ? "bg-needs-you" : "bg-soft")}
            style={{ width: `${share * 100}%` }}
          />
        </div>
      </div>
    );
  });
}
