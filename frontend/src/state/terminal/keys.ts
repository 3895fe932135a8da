import { matches, onMac } from "@/ui/keys";

/** Off a Mac, Ctrl with a letter belongs to the program. */
export const terminalKeys = {
  copy: [onMac ? "Mod+C" : "Ctrl+Shift+C"],
  paste: onMac ? ["Mod+V"] : ["Ctrl+Shift+V", "Shift+Insert"],
  find: onMac ? ["Mod+F"] : ["Mod+F", "Mod+Alt+F"],
  newLine: ["Shift+Enter"],
  leave: ["Shift+Escape"],
};

export type TerminalAction = keyof typeof terminalKeys;

/** What a key does in a terminal, unless it is the program's. A full-screen one, such as a pager, keeps Ctrl+F. */
export function terminalAction(event: Parameters<typeof matches>[1], fullScreen: boolean): TerminalAction | undefined {
  if (fullScreen && matches("Ctrl+F", event)) return undefined;
  const actions = Object.keys(terminalKeys) as TerminalAction[];
  return actions.find((action) => terminalKeys[action].some((keys) => matches(keys, event)));
}

/** Takes out the control characters with which copied text could end a bracketed paste, and then press keys. */
export function asPaste(text: string): string {
  return text.replace(/[^\P{Cc}\t\r\n]/gu, "");
}

/** The end of a key that closed something else, which gave the terminal the focus. Its own Escape and Enter end at keydown. */
export function isStray({ type, key }: Pick<KeyboardEvent, "type" | "key">): boolean {
  return type === "keypress" && (key === "Escape" || key === "Enter");
}
