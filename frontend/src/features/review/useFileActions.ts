import { api } from "@/state/connection";
import { openInIde } from "@/state/ide";
import { revertChanges, undoOperation } from "@/state/operations";
import { showPanel } from "@/state/panels";
import { showToast, toastOnFailure } from "@/ui/toasts";
import { useRef } from "react";
import { ticked, withFiles, withHunkToggled } from "./choice";
import { indexOf } from "./cursor";
import { topOf, type DrawnFile } from "./drawnFiles";
import type { ReviewState } from "./useReviewState";
import { setScope } from "./view";

/** What can be done to a file or a hunk, by a button or by a key. */
export function useFileActions(state: ReviewState) {
  const { agent, view, ranges, choice, setChoice, cursor } = state;
  const reverting = useRef<Promise<unknown>>(Promise.resolve());

  const revert = ({ change: { root, path }, hunks, bars }: DrawnFile, index?: number) => {
    const hunk = index !== undefined && bars.length > 0 ? hunks[index] : undefined;
    const numbers = hunk && [
      { oldStart: hunk.oldStart, oldLines: hunk.oldLines, newStart: hunk.newStart, newLines: hunk.newLines },
    ];
    const stays = view.scope === "turn" ? "The turn’s diff still shows what the turn did." : undefined;
    reverting.current = revertChanges(agent, { ranges, files: [{ root, path, hunks: numbers }] }, stays).then(
      state.reread,
    );
  };
  const undoRevert = async () => {
    await reverting.current;
    const { operations } = await api().operations({ limit: 100 });
    const last = operations.find((each) => each.agent === agent.id && each.state === "done" && each.kind !== "undo");
    if (last?.kind === "revert") await undoOperation(last);
    else showToast({ level: "info", title: "There is no revert to undo" });
  };

  /** A commit's hunks count from HEAD. So do those of all changes, until there is a commit. */
  const canChooseHunks = ({ change, bars }: DrawnFile) => {
    const checkout = agent.checkouts.find(({ root }) => root === change.root);
    const fromHead = view.scope === "all" ? checkout?.base === checkout?.changes.head : view.scope === "uncommitted";
    return fromHead && bars.length > 0;
  };
  const chooseFiles = (files: DrawnFile[]) => setChoice(withFiles(choice, files, ticked(choice, files) !== true));
  const chooseHunk = (file: DrawnFile, index: number | undefined) => {
    const hunk = file.hunks[index ?? -1];
    if (!hunk || file.bars.length === 0) chooseFiles([file]);
    else if (canChooseHunks(file)) setChoice(withHunkToggled(choice, file, hunk, !view.ignoreWhitespace));
    else {
      const action = { label: "Show them", run: () => setScope(agent.id, "uncommitted") };
      showToast({ level: "info", title: "Choose hunks among the uncommitted changes", action });
    }
  };

  const setViewed = (file: DrawnFile, viewed: boolean) => {
    state.markViewed(file.change, viewed);
    state.fold([file], undefined);
  };

  const commentOnFile = (file: DrawnFile) => {
    state.fold([file], false);
    state.comments.start(file, { side: topOf(file).side, first: 0, last: 0 });
    state.moveTo({ fileId: file.id }, "roomy");
  };

  /** The cursor's line, or else the first change. A removed line stands for the one that follows it. */
  const placeIn = ({ id, change: { root, path }, lines }: DrawnFile) => {
    const at = cursor?.fileId === id ? indexOf(lines, cursor.line) : -1;
    const from = at < 0 ? lines.findIndex((line) => !line.old || !line.new) : at;
    const line = lines.slice(from).find((each) => each.new) ?? lines.findLast((each) => each.new);
    return { root, path, line: line?.new };
  };
  const ifPresent = (open: (file: DrawnFile) => void) => (file: DrawnFile) => {
    if (file.change.status === "deleted") showToast({ level: "info", title: `${file.change.path} is deleted` });
    else open(file);
  };
  const copyPath = async ({ change: { path } }: DrawnFile) => {
    await navigator.clipboard.writeText(path);
    showToast({ level: "done", title: "Copied the path", lines: [path] });
  };

  return {
    revert,
    undoRevert: () => toastOnFailure("Could not undo", undoRevert()),
    canChooseHunks,
    chooseFiles,
    chooseHunk,
    setViewed,
    commentOnFile,
    openInFiles: ifPresent((file) => showPanel(agent.id, "files", placeIn(file))),
    openInIde: ifPresent((file) => openInIde(agent, placeIn(file))),
    copyPath: (file: DrawnFile) => toastOnFailure("Could not copy", copyPath(file)),
  };
}

export type FileActions = ReturnType<typeof useFileActions>;
