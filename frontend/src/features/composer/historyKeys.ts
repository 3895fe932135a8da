import { hasModifier } from "@/ui/keys";
import { isPlain } from "@/ui/typing";
import type { KeyboardEvent } from "react";
import { flushSync } from "react-dom";
import { backToDraft, recall, showsRecalled } from "./history";

/** Up at the start of the text and Down at its end walk the history; elsewhere they move the caret. It reports whether it took the key. */
export function onHistoryKey(draftKey: string, event: KeyboardEvent<HTMLTextAreaElement>): boolean {
  const { key, currentTarget: field } = event;
  if (
    !["ArrowUp", "ArrowDown", "Escape"].includes(key) ||
    !isPlain(event.nativeEvent) ||
    event.altKey ||
    hasModifier(event)
  )
    return false;
  const [atStart, atEnd] = [field.selectionEnd === 0, field.selectionStart === field.value.length];
  const atEdge = (key === "ArrowUp" ? atStart : atEnd) || ((atStart || atEnd) && showsRecalled(draftKey));
  const moved = flushSync(() =>
    key === "Escape" ? backToDraft(draftKey) : atEdge && recall(draftKey, key === "ArrowUp" ? 1 : -1),
  );
  if (!moved) return false;
  event.preventDefault();
  field.setSelectionRange(field.value.length, field.value.length);
  return true;
}
