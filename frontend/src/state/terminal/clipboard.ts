import { toastOnFailure } from "@/ui/toasts";
import type { Terminal } from "@xterm/xterm";
import type { ClipboardEvent } from "react";
import { asPaste } from "./keys";

export function copy(xterm: Terminal): void {
  if (xterm.hasSelection()) toastOnFailure("Could not copy", navigator.clipboard.writeText(xterm.getSelection()));
}

/** The window reads the clipboard itself, since WebKit would ask again for text that another program copied. */
export function paste(xterm: Terminal): void {
  const reading = window.runtime?.ClipboardGetText() ?? navigator.clipboard.readText();
  const pasting = reading.then((text) => {
    xterm.paste(asPaste(text));
    xterm.focus();
  });
  toastOnFailure("Could not paste", pasting);
}

/** Stands in for xterm's own handler, which passes control characters on. */
export function pasteFromEvent(xterm: Terminal, event: ClipboardEvent): void {
  event.preventDefault();
  event.stopPropagation();
  xterm.paste(asPaste(event.clipboardData.getData("text/plain")));
}
