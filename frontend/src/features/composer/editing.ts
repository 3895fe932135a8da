/** Replaces part of a field as typing would, so that Ctrl+Z takes it back. */
export function replaceText(
  field: HTMLTextAreaElement,
  text: string,
  start = field.selectionStart,
  end = field.selectionEnd,
): void {
  field.focus();
  field.setSelectionRange(start, end);
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- nothing else keeps the field's undo history
  if (document.activeElement === field && document.execCommand("insertText", false, text)) return;
  field.setRangeText(text, start, end, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Inserts text at the caret, apart from the word before it. */
export function insertWords(field: HTMLTextAreaElement, text: string): void {
  replaceText(field, (/\S/.test(field.value.charAt(field.selectionStart - 1)) ? " " : "") + text);
}
