type Key = Pick<KeyboardEvent, "key" | "shiftKey" | "isComposing"> & { keyCode: number };

/** Whether a key is an IME's. In WebKit, the one that ends a composition comes after it, with keyCode 229. */
export function isComposing(event: Key): boolean {
  return event.isComposing || event.keyCode === 229;
}

export function isPlain(event: Key): boolean {
  return !event.shiftKey && !isComposing(event);
}

export function sendsMessage(event: Key): boolean {
  return event.key === "Enter" && isPlain(event);
}
