import { rootNames } from "@/ui/roots";
import type { Checkout } from "@sdk";
import type { ReviewFile } from "./loadReview";

export type ListRow<File = ReviewFile> =
  | { kind: "root"; key: string; name: string; notIsolated: boolean; files: File[] }
  | { kind: "file"; key: string; file: File };

/** With several roots, each has a heading, even one with no changes. */
export function listRows<File extends Pick<ReviewFile, "id" | "change">>(
  checkouts: Checkout[],
  files: File[],
): ListRow<File>[] {
  const fileRows = (some: File[]) => some.map((file) => ({ kind: "file" as const, key: file.id, file }));
  if (checkouts.length <= 1) return fileRows(files);
  const names = rootNames(checkouts.map(({ root }) => root));
  return checkouts.flatMap(({ root, notIsolated = false }): ListRow<File>[] => {
    const own = files.filter(({ change }) => change.root === root);
    return [{ kind: "root", key: root, name: names.get(root) ?? root, notIsolated, files: own }, ...fileRows(own)];
  });
}
