import { replyBeingWritten, typeIntoReply } from "@/state/replies";
import { isTyping, matches, mayBeShortcut } from "@/ui/keys";
import { sendsMessage } from "@/ui/typing";
import type { KeyboardEvent } from "react";
import { actions } from "./actions";
import { draftText, setDraftText } from "./commentDrafts";
import type { Pane } from "./pane";
import { scrollToEdge, type Viewer } from "./viewer";

/** The keys that scroll, each with how many screens. */
const pages = { PageDown: 0.9, " ": 0.9, PageUp: -0.9, "Shift+ ": -0.9, End: 1e6, Home: -1e6 };

/** Letters work wherever the focus is in the pane. Other keys belong to the control that has it, unless that is the diffs. */
export function handleKey(event: KeyboardEvent, pane: Pane, diffs: HTMLElement | null, viewer: Viewer | null): void {
  const { nativeEvent: press, target, currentTarget } = event;
  // React also passes on the keys of menus and dialogs that were opened from here.
  if (!(target instanceof Node) || !currentTarget.contains(target) || isTyping(press) || !mayBeShortcut(press)) return;
  if (target !== diffs && !/^\S$/.test(press.key)) return;
  const reply = replyBeingWritten();
  if (reply && !event.ctrlKey && !event.metaKey && typeIntoReply(reply, press.key)) {
    event.preventDefault();
    return;
  }
  if (pane.comments.writing) {
    keepWriting(event, pane, diffs?.querySelector<HTMLElement>("[data-writing]"));
    return;
  }

  const action = actions.find(({ paneKeys }) => paneKeys?.some((keys) => matches(keys, press)));
  const screens = Object.entries(pages).find(([keys]) => matches(keys, press))?.[1];
  if (!action && !screens) return;
  event.preventDefault();
  if (screens) {
    pane.noteScroll();
    const instance = viewer?.getInstance();
    if (screens === pages.End) scrollToEdge(instance, "end");
    else instance?.getContainerElement()?.scrollBy({ top: screens * instance.getHeight() });
  } else if (action && (action.repeats || !press.repeat)) {
    pane.focusDiffs();
    pane.run(action.id);
  }
}

/** Until a comment's box is left, even while it is off the page, what is typed is still its text: an R must not revert a hunk. */
function keepWriting(event: KeyboardEvent, { comments, moveTo }: Pane, box: HTMLElement | null | undefined): void {
  const remark = comments.remarks.find(({ draft }) => draft?.id === comments.writing);
  if (event.key === "Escape") comments.setWriting(undefined);
  const typed = /^.$/u.test(event.key) ? event.key : event.key === "Enter" ? "\n" : "";
  if (!remark?.draft || event.ctrlKey || event.metaKey || !(typed || /^(Backspace|Delete|Arrow)/.test(event.key)))
    return;
  const text = draftText(remark.draft.id);
  if (sendsMessage(event.nativeEvent)) {
    event.preventDefault();
    if (text.trim() === "") return;
    comments.setWriting(undefined);
    comments.save(remark);
  } else if (box?.getClientRects().length) {
    box.focus(); // the key then does there what it always does
    return;
  } else {
    event.preventDefault();
    setDraftText(remark.draft.id, event.key === "Backspace" ? text.replace(/.$/su, "") : text + typed);
  }
  moveTo({ fileId: remark.fileId, line: remark.under }, "roomy");
}
