import { draftOf, setDraft } from "./drafts";

/**
 * The draft of the reply that is being written in a diff. The viewer takes its box off the page when the line moves or
 * scrolls away, and what is typed then is still its text: an R must not revert a hunk.
 */
let writing: string | undefined;

export function replyBeingWritten(): string | undefined {
  return writing;
}

export function setReplyBeingWritten(draftKey: string | undefined): void {
  writing = draftKey;
}

/** Takes a key that was meant for a box which is off the page, and reports whether it was one. */
export function typeIntoReply(draftKey: string, key: string): boolean {
  const text = draftOf(draftKey);
  if (key === "Escape") writing = undefined;
  else if (key === "Backspace") setDraft(draftKey, text.replace(/.$/su, ""));
  else if (key === "Enter" || /^.$/u.test(key)) setDraft(draftKey, text + (key === "Enter" ? "\n" : key));
  else return key === "Delete";
  return true;
}
