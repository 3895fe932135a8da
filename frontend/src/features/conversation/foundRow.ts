import type { Found } from "@/state/found";
import type { Row } from "./rows";

function itemsOf(row: Row): number[] {
  if (row.kind === "lookups") return row.items.map(({ number }) => number);
  return row.kind === "item" || row.kind === "block" ? [parseInt(row.key)] : [];
}

/** The folds that hide an item, as keys within its agent. Pass the rows with every rewound run unfolded. */
export function foldsAround(rows: Row[], item: number): string[] {
  const index = rows.findIndex((row) => itemsOf(row).includes(item));
  const row = rows[index];
  const folds = [String(item)];
  if (row?.kind === "lookups") folds.push(`${row.key}/run`);
  const run = row?.rewound && rows.slice(0, index).findLast(({ kind }) => kind === "rewound");
  return run ? [...folds, run.key] : folds;
}

/** The row that shows a match. A call that shares its approval's row has none, and takes the next. */
export function rowOfMatch(rows: Row[], { item, offset }: Pick<Found, "item" | "offset">): number {
  let found = -1;
  let passed = 0;
  for (const [index, row] of rows.entries()) {
    if (passed > offset || !itemsOf(row).includes(item)) continue;
    found = index;
    if (row.kind === "block") passed += row.text.length;
  }
  return found >= 0 ? found : rows.findIndex((row) => itemsOf(row).some((number) => number > item));
}
