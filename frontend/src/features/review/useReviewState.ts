import { asApiError, type Agent, type Range } from "@sdk";
import { useMemo, useState, type RefObject } from "react";
import type { Choice } from "./choice";
import type { ReviewFile } from "./loadReview";
import type { Remark } from "./remarks";
import { filtered } from "./tree";
import { useApplyStates } from "./useApplyStates";
import { useComments } from "./useComments";
import { useCursor } from "./useCursor";
import { useExpansion } from "./useExpansion";
import { useFolding } from "./useFolding";
import { keptByAgent } from "./useKept";
import { useNotes, versionOf } from "./useNotes";
import { useReview } from "./useReview";
import { useThreads } from "./useThreads";
import { useView } from "./view";
import type { Viewer } from "./viewer";

const noFiles: ReviewFile[] = [];
const noRanges: Range[] = [];
const useFilter = keptByAgent("");
const useChoice = keptByAgent<Choice>(new Map());

/** Everything that one Changes pane knows. */
export function useReviewState(agent: Agent, shown: boolean, viewer: RefObject<Viewer | null>) {
  const view = useView(agent.id);
  const { review, error, reread, requested, request } = useReview(agent, view, shown);
  const broken = error !== null && asApiError(error).code === "needs_repair";
  const ranges = review?.ranges ?? noRanges;
  const notes = useNotes(agent.id, view, review?.ranges, shown);
  // Files wait for their marks, or the viewed ones would open and fold again.
  const loaded = review !== undefined && notes.loaded && !broken;
  const { drawn: allFiles, expand } = useExpansion(
    agent.id,
    loaded ? review.files : noFiles,
    ranges,
    view.ignoreWhitespace,
  );

  const [filter, setFilter] = useFilter(agent.id);
  const files = useMemo(() => filtered(allFiles, filter), [allFiles, filter]);
  const byId = useMemo(() => new Map(files.map((file) => [file.id, file])), [files]);
  const comments = useComments(agent.id, notes.comments, byId, ranges);
  const remarksIn = useMemo(() => {
    const groups = new Map<string, Remark[]>();
    for (const remark of comments.remarks) groups.set(remark.fileId, [...(groups.get(remark.fileId) ?? []), remark]);
    return groups;
  }, [comments.remarks]);

  const threadsIn = useThreads(agent, shown, view, byId);
  const remarked = useMemo(() => new Set([...remarksIn.keys(), ...threadsIn.keys()]), [remarksIn, threadsIn]);

  const { folded, fold } = useFolding(agent.id, files, notes.viewed, remarked);
  const stops = useMemo(
    () => files.map(({ id, lines }) => ({ id, lines: folded.has(id) ? [] : lines })),
    [files, folded],
  );
  const viewedIds = useMemo(
    () => new Set(allFiles.filter(({ change }) => notes.viewed.has(versionOf(change))).map(({ id }) => id)),
    [allFiles, notes.viewed],
  );
  const [choice, setChoice] = useChoice(agent.id);
  const [dialog, setDialog] = useState<"commit" | "update">();

  return {
    agent,
    shown,
    view,
    loaded,
    broken,
    error: error ?? notes.error,
    unreachable: asApiError(error ?? notes.error).code === "unreachable",
    reread,
    requested,
    ranges,
    skipped: review?.skipped ?? [],
    allFiles,
    /** Those that the filter lets through. */
    files,
    byId,
    filter,
    setFilter,
    requestLarge: request,
    expand,
    folded,
    fold,
    viewedIds,
    markViewed: notes.markViewed,
    comments,
    remarksIn,
    threadsIn,
    applyStates: useApplyStates(agent, view.scope, allFiles, shown),
    choice,
    setChoice,
    dialog,
    setDialog,
    stops,
    ...useCursor(agent.id, view, stops, viewer),
  };
}

export type ReviewState = ReturnType<typeof useReviewState>;
