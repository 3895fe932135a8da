import { formatCost, formatDuration } from "@/ui/format";
import { statusLabel } from "@/ui/StatusIcon";
import type { Result } from "@sdk";

/** For example, "2m 14s · $0.31". A figure that was not reported is never shown as zero. */
export function describeResult({ status, durationMs, costUsd }: Result): string {
  const parts = [
    status !== "done" && statusLabel(status),
    durationMs !== undefined && formatDuration(durationMs),
    costUsd !== undefined ? formatCost(costUsd) : status === "done" && "cost not reported",
  ];
  return parts.filter(Boolean).join(" · ");
}
