import { useMemo, useState } from "react";
import { hasBody } from "./drawnFiles";
import type { ReviewFile } from "./loadReview";
import { versionOf } from "./useNotes";

/** Viewed and generated files start folded. The user's own choice lasts until the viewed mark changes. */
export function useFolding(files: ReviewFile[], viewed: ReadonlySet<string>, remarked: ReadonlyMap<string, unknown>) {
  const [choices, setChoices] = useState<ReadonlyMap<string, { folded: boolean; viewed: boolean }>>(new Map());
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
    setChoices((before) => {
      const after = new Map(before);
      for (const { id, change } of some) {
        if (folded === undefined) after.delete(id);
        else after.set(id, { folded, viewed: viewed.has(versionOf(change)) });
      }
      return after;
    });
  return { folded, fold };
}
