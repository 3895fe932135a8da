import { processFile, type CodeViewDiffItem, type FileDiffMetadata } from "@pierre/diffs";
import type { DiffSide, FileChange } from "@sdk";
import type { Line, Spot } from "./cursor";
import { isImage, lineWarnings } from "./fileNotes";
import { layOut, type Bar, type Context } from "./hunks";
import type { ReviewFile } from "./loadReview";

/** A file with the context that was asked for, ready for the viewer. */
export interface DrawnFile extends ReviewFile {
  diff: FileDiffMetadata;
  lines: Line[];
  /** None for a file that can only be taken whole. */
  bars: Bar[];
  warnings: string[];
}

export const viewerSides = { old: "deletions", new: "additions" } as const;

export function sideOf(viewerSide: "deletions" | "additions" | undefined): DiffSide {
  return viewerSide === "deletions" ? "old" : "new";
}

let lastVersion = 0;
const drawnBefore = new WeakMap<ReviewFile, { context: Context | undefined; drawn: DrawnFile }>();
const itemsBefore = new WeakMap<DrawnFile, { shape: string; item: CodeViewDiffItem }>();

/** Both sides are ordinary files, and not links or submodules. */
function isEdited({ oldMode, newMode }: FileChange): boolean {
  return [oldMode, newMode].every((mode) => mode?.startsWith("100"));
}

export function drawFile(file: ReviewFile, context: Context | undefined): DrawnFile {
  const before = drawnBefore.get(file);
  if (before && before.context === context) return before.drawn;
  const { change, hunks } = file;
  const { text, bars } = layOut(hunks, context);
  const parsed = processFile(`diff --git a/file b/file\n${text}`, { isGitDiff: true, cacheKey: String(++lastVersion) });
  if (!parsed) throw new Error(`The diff of ${change.path} could not be read.`);
  // The viewer gives a new or deleted file one column.
  const type =
    hunks.length === 0 || change.status === "added" ? "new" : change.status === "deleted" ? "deleted" : "change";
  const diff: FileDiffMetadata = { ...parsed, name: change.path, type };
  const drawn = {
    ...file,
    diff,
    lines: linesOf(diff),
    bars: isEdited(change) ? bars : [],
    warnings: lineWarnings(file),
  };
  drawnBefore.set(file, { context, drawn });
  return drawn;
}

/** In the viewer's order, which pairs similar lines and so differs from the patch's. */
function linesOf({ hunks, additionLines, deletionLines }: FileDiffMetadata): Line[] {
  return hunks.flatMap((each, hunk) => {
    const [oldShift, newShift] = [
      each.deletionStart - each.deletionLineIndex,
      each.additionStart - each.additionLineIndex,
    ];
    const run = (length: number, line: (index: number) => Line) => Array.from({ length }, (_, index) => line(index));
    return each.hunkContent.flatMap((block) => {
      const textAt = (lines: string[], index: number) => lines[index]?.trimEnd() ?? "";
      const removed = (at: number) => {
        const index = block.deletionLineIndex + at;
        return { hunk, old: index + oldShift, text: textAt(deletionLines, index) };
      };
      const added = (at: number) => {
        const index = block.additionLineIndex + at;
        return { hunk, new: index + newShift, text: textAt(additionLines, index) };
      };
      if (block.type === "context") return run(block.lines, (at) => ({ ...removed(at), ...added(at) }));
      return [...run(block.deletions, removed), ...run(block.additions, added)];
    });
  });
}

export function hasBody({ hunks, deferred, change }: ReviewFile): boolean {
  return hunks.length > 0 || deferred || isImage(change);
}

/** The room above a file's first line. */
export function topOf({ diff }: DrawnFile): Spot {
  return { side: diff.type === "deleted" ? "old" : "new", number: 0 };
}

/** Leaves room under each of the spots. The viewer redraws an item only when its version changes. */
export function itemOf(file: DrawnFile, folded: boolean, remarked: Spot[]): CodeViewDiffItem {
  const needsTop = file.hunks.length === 0 || file.warnings.length > 0;
  const spots = [
    ...remarked,
    ...(needsTop ? [topOf(file)] : []),
    ...file.bars.map(({ after }): Spot => ({ side: "new", number: after })),
  ];
  const distinct = new Map(spots.map((spot) => [`${spot.side}${spot.number}`, spot]));
  const shape = [folded, ...distinct.keys()].join();
  const before = itemsBefore.get(file);
  if (before?.shape === shape) return before.item;
  const item: CodeViewDiffItem = {
    id: file.id,
    type: "diff",
    fileDiff: file.diff,
    collapsed: folded,
    annotations: [...distinct.values()].map(({ side, number }) => ({ side: viewerSides[side], lineNumber: number })),
    version: ++lastVersion,
  };
  itemsBefore.set(file, { shape, item });
  return item;
}
