import { rootNames } from "@/ui/roots";
import type { Checkout } from "@sdk";

export function rootName(root: string, checkouts: Checkout[]): string {
  return rootNames(checkouts.map((checkout) => checkout.root)).get(root) ?? root;
}

/** Names a file from the checkout that holds it, after that root's name unless it is the first. Others stay whole. */
export function shortenPath(file: string, checkouts: Checkout[]): string {
  const inside = checkouts.find(({ path }) => file.startsWith(`${path}/`) || file.startsWith(`${path}\\`));
  if (!inside) return file;
  return inside === checkouts[0]
    ? file.slice(inside.path.length + 1)
    : rootName(inside.root, checkouts) + file.slice(inside.path.length);
}
