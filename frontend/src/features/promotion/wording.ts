import { count, listed } from "@/ui/format";
import { rootNames } from "@/ui/roots";
import type { Promotion } from "@sdk";

/** What the banner says of a promotion, after the agent's title. */
export function describePromotion({ roots, parked }: Promotion): string {
  const names = [...rootNames(roots.map(({ root }) => root)).values()];
  const where = `It works in your main ${names.length > 1 ? "checkouts" : "checkout"} of ${listed(names)}.`;
  if (parked === 0) return where;
  return `${where} Your changes to ${count(parked, "file")} are parked.`;
}
