import { count, formatHours } from "@/ui/format";
import type { Operation } from "@sdk";

/** How much an operation touched. It is empty for one that recorded nothing. */
export function describeReach({ files, fileCount, touched = [] }: Operation): string {
  const checkouts = new Set(files.map(({ root }) => root)).size;
  // The files that are not listed may be in more checkouts.
  const where = checkouts > 1 && files.length === fileCount ? ` in ${checkouts} checkouts` : "";
  const others = count(touched.length, fileCount > 0 ? "other change" : "change");
  return [fileCount > 0 && count(fileCount, "file") + where, touched.length > 0 && others].filter(Boolean).join(", ");
}

export function describeExpiry(retentionDays: number | undefined): string {
  const retention = retentionDays ? ` of ${formatHours(retentionDays * 24)}` : "";
  return `It can no longer be undone: what it saved is past its retention${retention} (snapshotRetentionDays).`;
}

/** Operations under the names of their days, in the order given. */
export function byDay(operations: Operation[], now: Date): [string, Operation[]][] {
  const yesterday = new Date(now.getFullYear(), now.getMonth(), now.getDate() - 1);
  const recent = { [now.toDateString()]: "Today", [yesterday.toDateString()]: "Yesterday" };
  const days = new Map<string, Operation[]>();
  for (const operation of operations) {
    const time = new Date(operation.createdAt);
    const day = recent[time.toDateString()] ?? time.toLocaleDateString(undefined, { dateStyle: "full" });
    days.set(day, [...(days.get(day) ?? []), operation]);
  }
  return [...days];
}
