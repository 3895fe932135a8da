type Key = Pick<KeyboardEvent, "key" | "shiftKey" | "isComposing"> & { keyCode: number };

/** In WebKit, the Enter that confirms an IME candidate comes after composition has ended, with keyCode 229. */
export function isPlain({ shiftKey, isComposing, keyCode }: Key): boolean {
  return !shiftKey && !isComposing && keyCode !== 229;
}

export function sendsMessage(event: Key): boolean {
  return event.key === "Enter" && isPlain(event);
}
