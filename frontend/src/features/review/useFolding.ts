import { useMemo } from "react";
import { hasBody } from "./drawnFiles";
import type { ReviewFile } from "./loadReview";
import { keptByAgent } from "./useKept";
import { versionOf } from "./useNotes";

const useChoices = keptByAgent<ReadonlyMap<string, { folded: boolean; viewed: boolean }>>(new Map());

/** Viewed and generated files start folded. The user's own choice lasts until the viewed mark changes. */
export function useFolding(
  agentId: string,
  files: ReviewFile[],
  viewed: ReadonlySet<string>,
  remarked: ReadonlySet<string>,
) {
  const [choices, , updateChoices] = useChoices(agentId);
  const folded = useMemo(() => {
    const isFolded = (file: ReviewFile) => {
      if (!hasBody(file) && !remarked.has(file.id)) return true;
      const [choice, isViewed] = [choices.get(file.id), viewed.has(versionOf(file.change))];
      return choice?.viewed === isViewed ? choice.folded : isViewed || file.change.generated === true;
    };
    return new Set(files.filter(isFolded).map(({ id }) => id));
  }, [files, viewed, remarked, choices]);

  /** With undefined, the files fold by themselves again. */
  const fold = (some: ReviewFile[], folded: boolean | undefined) =>
    updateChoices((before) => {
      const after = new Map(before);
      for (const { id, change } of some) {
        if (folded === undefined) after.delete(id);
        else after.set(id, { folded, viewed: viewed.has(versionOf(change)) });
      }
      return after;
    });
  return { folded, fold };
}
