import { isComposing } from "./typing";

export const onMac = navigator.userAgent.includes("Mac");

export const modifierName = onMac ? "⌘" : "Ctrl";

export function hasModifier(event: { metaKey: boolean; ctrlKey: boolean }): boolean {
  return onMac ? event.metaKey : event.ctrlKey;
}

type KeyPress = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

const punctuation: Record<string, string> = {
  Backquote: "`",
  Backslash: "\\",
  BracketLeft: "[",
  BracketRight: "]",
  Comma: ",",
  Period: ".",
  Slash: "/",
};

/** What the key's place holds on a US keyboard. */
function keyAt(code: string): string | undefined {
  return punctuation[code] ?? /^(?:Key|Digit)(.)$/.exec(code)?.[1]?.toLowerCase();
}

/**
 * Whether a press is one written like "Mod+Shift+P", "F6" or "?". Mod is ⌘ on a Mac and Ctrl elsewhere.
 * A key counts by its place when it types no Latin letter, so that shortcuts work on every layout.
 */
export function matches(keys: string, event: KeyPress): boolean {
  const parts = keys.split("+");
  const key = parts.pop()?.toLowerCase() ?? "";
  const has = (modifier: string) => parts.includes(modifier);
  const control = has("Ctrl") || (has("Mod") && !onMac);
  if (event.ctrlKey !== control || event.metaKey !== (has("Mod") && onMac) || event.altKey !== has("Alt")) return false;
  const typed = event.key.toLowerCase();
  // Some layouts need Shift to type a symbol.
  const needsShift = /^[^a-z0-9]$/.test(key) && keyAt(event.code) !== key;
  if (typed === key) return event.shiftKey === has("Shift") || (needsShift && !has("Shift"));
  return !/^[a-z]$/.test(typed) && keyAt(event.code) === key && event.shiftKey === has("Shift");
}

const keyNames: Record<string, string> = {
  Mod: modifierName,
  Escape: "Esc",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  ...(onMac && { Alt: "⌥", Shift: "⇧", Ctrl: "⌃" }),
};

/** "Mod+Shift+P" as this computer's keyboard names it. */
export function keysLabel(keys: string): string {
  return keys
    .split("+")
    .map((key) => keyNames[key] ?? key)
    .join(" ");
}

/** Whether a key without a modifier is text, or finds an entry in a menu, where the event happened. */
export function isTyping(event: Event): boolean {
  const [target] = event.composedPath();
  if (!(target instanceof HTMLElement)) return false;
  return target.isContentEditable || target.closest("input, textarea, select, [role=menu], [role=listbox]") !== null;
}

/** Whether a key may be one of the app's shortcuts. None works in a dialog, whose screen it would leave. */
export function mayBeShortcut(event: KeyboardEvent): boolean {
  if (event.defaultPrevented || isComposing(event) || event.getModifierState("AltGraph")) return false;
  return document.querySelector("[role=dialog]") === null;
}
