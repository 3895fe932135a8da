import { api } from "@/state/connection";
import { queryClient } from "@/state/queries";
import { count } from "@/ui/format";
import { toastOnFailure } from "@/ui/toasts";
import type { DiffSide, FileChange, Range } from "@sdk";
import { useMemo, useState } from "react";
import { drawFile } from "./drawnFiles";
import { splitLines, withSpan, type Context, type Span } from "./hunks";
import type { ReviewFile } from "./loadReview";
import { maxShownLines } from "@/ui/patches";

export const contextStep = 20;

/** The old file stays put while the agent edits. With whitespace ignored it differs from the new, which git shows. */
function sourceOf({ oldBlob, newBlob }: FileChange, ignoreWhitespace: boolean): { side: DiffSide; key: string } {
  return ignoreWhitespace
    ? { side: "new", key: `${oldBlob ?? ""} ${newBlob ?? ""}` }
    : { side: "old", key: oldBlob ?? "" };
}

/** The files, each with the unchanged lines that the user has asked to see. */
export function useExpansion(agentId: string, files: ReviewFile[], ranges: Range[], ignoreWhitespace: boolean) {
  const [contexts, setContexts] = useState<ReadonlyMap<string, Context>>(new Map());
  const drawn = useMemo(
    () => files.map((file) => drawFile(file, contexts.get(file.id + sourceOf(file.change, ignoreWhitespace).key))),
    [files, contexts, ignoreWhitespace],
  );

  const load = async ({ id, change }: ReviewFile, wanted: Span[]) => {
    const range = ranges.find(({ root }) => root === change.root);
    if (!range) return;
    const { side, key } = sourceOf(change, ignoreWhitespace);
    const lines = await queryClient.query({
      queryKey: ["review-lines", key],
      queryFn: async () => splitLines(await api().sideText(agentId, range, change, side)),
    });
    if (wanted.some(([first, last]) => Math.min(last, lines.length) - first >= maxShownLines))
      throw new Error(
        `That is more than ${count(maxShownLines, "line")}. Show a few at a time, or open it in your IDE.`,
      );
    setContexts((all) => {
      const spans = wanted.reduce(withSpan, all.get(id + key)?.spans ?? []);
      return new Map(all).set(id + key, { spans, side, lines });
    });
  };
  const expand = (file: ReviewFile, ...spans: Span[]) =>
    toastOnFailure(`Could not show more of ${file.change.path}`, load(file, spans));
  return { drawn, expand };
}

export function topOfGap([first, last]: Span): Span {
  return [first, Math.min(last, first + contextStep - 1)];
}

export function bottomOfGap([first, last]: Span): Span {
  return [Math.max(first, last - contextStep + 1), last];
}
