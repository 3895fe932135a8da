import type { PaneProps } from "@/state/panels";
import { prefer } from "@/state/preferences";
import { setReplyBeingWritten } from "@/state/replies";
import { Problem } from "@/ui/Problem";
import { useCallback, useEffect, useRef, useState } from "react";
import { ChosenBar, CommentsBar } from "./bars";
import { CommitDialog } from "./CommitDialog";
import { Diffs } from "./Diffs";
import { FilePanel } from "./FilePanel";
import { keepFocusIn } from "./keptFocus";
import { handleKey } from "./keys";
import { NotIsolatedRoots, SkippedPaths } from "./leftOut";
import { DiscardedNote, RepairNote } from "./noWorktree";
import { PaneContext, type Pane } from "./pane";
import { runAction } from "./runAction";
import { Toolbar, ViewBar } from "./toolbars";
import { UpdateDialog } from "./UpdateDialog";
import { useFileActions } from "./useFileActions";
import { useRequests } from "./useRequests";
import { useReviewState, type ReviewState } from "./useReviewState";
import { scrollToEdge, type Viewer } from "./viewer";

export default function ChangesPane({ agent, shown }: PaneProps) {
  // Asking for a cleaned-up agent's changes would restore it.
  if (agent.discarded) return <DiscardedNote agent={agent} discarded={agent.discarded} />;
  return <Changes key={agent.id} agent={agent} shown={shown} />;
}

function Changes({ agent, shown }: PaneProps) {
  const viewer = useRef<Viewer>(null);
  const diffs = useRef<HTMLDivElement>(null);
  const state = useReviewState(agent, shown, viewer);
  const [filterCalls, setFilterCalls] = useState(0);
  const parts = {
    ...state,
    ...useFileActions(state),
    nextComment: useNextComment(state, viewer),
    focusDiffs: () => diffs.current?.focus({ preventScroll: true }),
    focusFilter: () => {
      prefer({ showFileList: true });
      setFilterCalls((calls) => calls + 1);
    },
  };
  const pane: Pane = { ...parts, run: (action) => runAction(action, parts) };
  useRequests(pane);
  useEffect(() => () => setReplyBeingWritten(undefined), [shown]);
  const keepFocus = useCallback((element: HTMLDivElement) => keepFocusIn(element, diffs), []);

  const { error, broken, skipped, dialog } = state;
  const retry = () => void state.reread();
  const stopWriting = () => {
    state.comments.setWriting(undefined);
    setReplyBeingWritten(undefined);
  };
  if (broken && error) return <RepairNote agent={agent} message={error.message} onRetry={retry} />;
  return (
    <PaneContext value={pane}>
      <div
        ref={keepFocus}
        className="@container flex min-h-0 flex-1 flex-col"
        onPointerDown={({ target }) => target instanceof HTMLTextAreaElement || stopWriting()}
        onBlur={({ relatedTarget: next }) => next && !diffs.current?.contains(next) && stopWriting()}
        onKeyDown={(event) => handleKey(event, pane, diffs.current, viewer.current)}
      >
        <Toolbar />
        <ViewBar />
        {/* The window has a banner for a daemon that is unreachable. */}
        {error && !state.unreachable && (
          <div className="border-t p-3">
            <Problem error={error} onRetry={retry} />
          </div>
        )}
        <NotIsolatedRoots checkouts={agent.checkouts} />
        <SkippedPaths skipped={skipped} checkouts={agent.checkouts} />
        <div className="flex min-h-0 flex-1 flex-col @3xl:flex-row">
          <FilePanel filterCalls={filterCalls} onFilterLeft={() => setFilterCalls(0)} />
          <Diffs ref={diffs} viewer={viewer} />
        </div>
        <ChosenBar />
        <CommentsBar />
      </div>
      {dialog === "commit" && <CommitDialog />}
      {dialog === "update" && <UpdateDialog agent={agent} onClose={() => state.setDialog(undefined)} />}
    </PaneContext>
  );
}

/** Goes round the comments in the order that they are drawn. Those on files out of view lie at the end. */
function useNextComment(
  { files, remarksIn, comments, byId, fold, moveTo, noteScroll }: ReviewState,
  viewer: { current: Viewer | null },
) {
  const last = useRef<string>(undefined);
  return () => {
    const inFiles = files.flatMap(({ id }) =>
      (remarksIn.get(id) ?? []).toSorted((a, b) => (a.under?.number ?? 0) - (b.under?.number ?? 0)),
    );
    const all = [...inFiles, ...comments.remarks.filter(({ fileId }) => !byId.has(fileId))];
    const next = all[(all.findIndex(({ id }) => id === last.current) + 1) % all.length];
    if (!next) return;
    last.current = next.id;
    const file = byId.get(next.fileId);
    if (file) {
      fold([file], false);
      moveTo({ fileId: file.id, line: next.under }, "top");
    } else {
      noteScroll();
      scrollToEdge(viewer.current?.getInstance(), "end");
    }
  };
}
