const onMac = navigator.userAgent.includes("Mac");

export const modifierName = onMac ? "⌘" : "Ctrl";

export function hasModifier(event: { metaKey: boolean; ctrlKey: boolean }): boolean {
  return onMac ? event.metaKey : event.ctrlKey;
}

/** Whether a key may be one of the app's shortcuts. None works in a dialog, whose screen it would leave. */
export function isShortcut(event: KeyboardEvent): boolean {
  const inDialog = document.querySelector("[role=dialog]") !== null;
  return hasModifier(event) && !event.shiftKey && !event.getModifierState("AltGraph") && !inDialog;
}
