type Key = Pick<KeyboardEvent, "key" | "shiftKey" | "isComposing"> & { keyCode: number };

/** In WebKit, the Enter that confirms an IME candidate comes after composition has ended, with keyCode 229. */
export function sendsMessage({ key, shiftKey, isComposing, keyCode }: Key): boolean {
  return key === "Enter" && !shiftKey && !isComposing && keyCode !== 229;
}
