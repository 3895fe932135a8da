import { prefer, usePreferences } from "@/state/preferences";
import { showToast } from "@/ui/toasts";
import type { ActionId } from "./actions";
import { byFile, byHunk, byLine, extended, indexOf, rangeOf, type Cursor, type Step } from "./cursor";
import type { DrawnFile } from "./drawnFiles";
import type { Pane } from "./pane";
import { isUnder } from "./remarks";
import { bottomOfGap, topOfGap } from "./useExpansion";
import { setScope, setView } from "./view";
import type { Reveal } from "./viewer";

type Handlers = Partial<Record<ActionId, () => void>>;

/** These need a cursor that the user has seen, and never guess at the top of the screen. */
const destructive: ActionId[] = ["revert-hunk", "revert-file", "delete-comment"];

export interface Parts extends Omit<Pane, "run"> {
  focusFilter: () => void;
  /** Goes to the comment after the one that it went to last. */
  nextComment: () => void;
}

export function runAction(action: ActionId, pane: Parts): void {
  const general = onPane(pane)[action];
  if (general) {
    general();
    return;
  }
  const cursor = pane.inSight();
  const file = cursor && pane.byId.get(cursor.fileId);
  if (!cursor || !file) return;
  pane.moveTo(cursor, "none");
  if (cursor !== pane.cursor && destructive.includes(action)) {
    const lines = [`It is now in ${file.change.path}. Do that again to act there.`];
    showToast({ level: "info", title: "The cursor was not in sight", lines });
    return;
  }
  ({ ...movements(pane, cursor), ...onFile(pane, cursor, file), ...onLine(pane, cursor, file) })[action]?.();
}

function onPane(pane: Parts): Handlers {
  const { agent, view } = pane;
  const { diffStyle, showFileList } = usePreferences.getState();
  // A dialog gives the focus back to what had it, and the button that opens one may be gone or disabled by then.
  const open = (dialog: "commit" | "update") => () => {
    pane.focusDiffs();
    pane.setDialog(dialog);
  };
  return {
    commit: open("commit"),
    "update-from-base": open("update"),
    "send-comments": pane.comments.send,
    "next-comment": pane.nextComment,
    "undo-revert": pane.undoRevert,
    "fold-all-files": () => pane.fold(pane.files, true),
    "unfold-all-files": () => pane.fold(pane.files, false),
    "filter-changes": pane.focusFilter,
    "toggle-file-tree": () => prefer({ showFileList: !showFileList }),
    "toggle-whitespace": () => {
      pane.holdPlace();
      setView(agent.id, { ignoreWhitespace: !view.ignoreWhitespace });
    },
    "toggle-split": () => prefer({ diffStyle: diffStyle === "split" ? "unified" : "split" }),
    "review-all": () => setScope(agent.id, "all"),
    "review-uncommitted": () => setScope(agent.id, "uncommitted"),
    "review-latest-turn": () => setScope(agent.id, "turn"),
  };
}

function movements({ stops, moveTo }: Parts, cursor: Cursor): Handlers {
  const move = (by: typeof byLine, step: Step, reveal?: Reveal) => () => moveTo(by(stops, cursor, step), reveal);
  return {
    "next-line": move(byLine, 1),
    "previous-line": move(byLine, -1),
    "extend-down": move(extended, 1),
    "extend-up": move(extended, -1),
    "leave-range": () => moveTo({ ...cursor, anchor: undefined }, "none"),
    "next-hunk": move(byHunk, 1, "roomy"),
    "previous-hunk": move(byHunk, -1, "roomy"),
    "next-changed-file": move(byFile, 1, "top"),
    "previous-changed-file": move(byFile, -1, "top"),
  };
}

function onFile(pane: Parts, cursor: Cursor, file: DrawnFile): Handlers {
  const header = { fileId: file.id };
  return {
    "fold-file": () => {
      pane.fold([file], true);
      pane.moveTo(header);
    },
    "unfold-file": () => pane.fold([file], false),
    "expand-file": () => {
      pane.fold([file], false);
      if (file.bars.length > 0) pane.expand(file, [1, Infinity]);
    },
    "toggle-viewed": () => {
      const viewed = !pane.viewedIds.has(file.id);
      const next = pane.files.slice(pane.files.indexOf(file) + 1).find(({ id }) => !pane.viewedIds.has(id));
      pane.setViewed(file, viewed);
      if (viewed) pane.moveTo(next ? { fileId: next.id } : header, "top");
      else pane.moveTo(cursor);
    },
    "revert-file": () => pane.revert(file),
    "choose-file": () => pane.chooseFiles([file]),
    "open-change-in-files": () => pane.openInFiles(file),
    "open-change-in-ide": () => pane.openInIde(file),
    "copy-change-path": () => pane.copyPath(file),
  };
}

function onLine(pane: Parts, cursor: Cursor, file: DrawnFile): Handlers {
  const hunk = file.lines[indexOf(file.lines, cursor.line)]?.hunk;
  const range = rangeOf(file.lines, cursor);
  const remark = pane.remarksIn.get(file.id)?.findLast((each) => cursor.line && isUnder(each, cursor.line));
  const comment = () => {
    if (range) {
      pane.comments.start(file, range);
      pane.moveTo(cursor, "roomy");
    } else pane.commentOnFile(file);
  };
  return {
    comment,
    "open-at-cursor": () => {
      const folded = pane.folded.has(file.id);
      if (remark && (remark.draft ?? !remark.comment?.sentAt)) pane.comments.edit(remark);
      else if (range) comment();
      else if (file.deferred && !folded) pane.requestLarge(file.id);
      else pane.fold([file], !folded);
    },
    "delete-comment": () => {
      if (remark?.draft) pane.comments.discard(remark);
      else if (remark?.comment) pane.comments.remove(remark.comment);
    },
    "revert-hunk": () => {
      const lines = ["H goes to the next hunk. Shift+R reverts the whole file."];
      if (hunk === undefined) showToast({ level: "info", title: "Move to a hunk first", lines });
      else pane.revert(file, hunk);
    },
    "choose-hunk": () => pane.chooseHunk(file, hunk),
    "expand-context": () => {
      const [above, below] = file.bars.slice(hunk ?? 0).map(({ hidden }) => hidden);
      const spans = [...(above ? [bottomOfGap(above)] : []), ...(below ? [topOfGap(below)] : [])];
      if (spans.length > 0) pane.expand(file, ...spans);
    },
  };
}
