const onMac = navigator.userAgent.includes("Mac");

export const modifierName = onMac ? "⌘" : "Ctrl";

export function hasModifier(event: { metaKey: boolean; ctrlKey: boolean }): boolean {
  return onMac ? event.metaKey : event.ctrlKey;
}
