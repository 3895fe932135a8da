import { commandWithKeys } from "@/state/commands";
import { isTyping, matches, mayBeShortcut } from "@/ui/keys";
import { isComposing } from "@/ui/typing";

/** Runs commands by their keys. A pane keeps a key for itself with preventDefault. */
export function listenToKeys(): void {
  // The Escape that cancels an IME candidate must close no dialog.
  addEventListener("keydown", (event) => event.key === "Escape" && isComposing(event) && event.stopPropagation(), true);
  addEventListener("keydown", (event) => inTerminal(event) || runShortcut(event));
  // A terminal would swallow every key, so those that leave it are taken first.
  addEventListener("keydown", (event) => inTerminal(event) && leavesTerminal(event) && runShortcut(event), true);
}

function inTerminal({ target }: KeyboardEvent): boolean {
  return target instanceof Element && target.closest("[data-keeps-keys]") !== null;
}

/** Ctrl with a letter or a bracket is a control character, which belongs to the program. */
function leavesTerminal({ ctrlKey, shiftKey, altKey, code }: KeyboardEvent): boolean {
  return !ctrlKey || shiftKey || altKey || /^(Digit|Backquote)/.test(code);
}

function runShortcut(event: KeyboardEvent): void {
  const hasModifier = event.ctrlKey || event.metaKey;
  const isText = !hasModifier && !/^F\d/.test(event.key) && isTyping(event);
  const mayRun = mayBeShortcut(event);
  if (isText || (!mayRun && (!hasModifier || event.getModifierState("AltGraph")))) return;
  const command = commandWithKeys((keys) => matches(keys, event));
  if (!command) return;
  event.preventDefault(); // even in a dialog or where it does not apply, or a browser would print or save the page
  if (!mayRun) return;
  event.stopPropagation();
  // A key that is held would answer every approval, or close every tile.
  if (!event.repeat) command.run?.();
}
