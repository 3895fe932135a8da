import { expect, test } from "vitest";
import { keysLabel, matches } from "./keys";

const plain = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };
const ctrl = { ...plain, ctrlKey: true };

test.each([
  ["Mod+K", { ...ctrl, key: "k", code: "KeyK" }, true],
  ["Mod+K", { ...ctrl, key: "K", code: "KeyK", shiftKey: true }, false],
  ["Mod+K", { ...plain, key: "k", code: "KeyK" }, false],
  ["Mod+K", { ...ctrl, key: "л", code: "KeyK" }, true], // Russian
  ["Mod+K", { ...ctrl, key: "t", code: "KeyK" }, false], // Dvorak
  ["Mod+1", { ...ctrl, key: "&", code: "Digit1" }, true], // French
  ["Mod+/", { ...ctrl, key: "/", code: "Digit7", shiftKey: true }, true], // German
  ["Mod+Shift+]", { ...ctrl, key: "}", code: "BracketRight", shiftKey: true }, true],
  ["Mod+]", { ...ctrl, key: "}", code: "BracketRight", shiftKey: true }, false],
  ["Mod+]", { ...ctrl, key: "]", code: "BracketRight", shiftKey: true }, false],
  ["?", { ...plain, key: "?", code: "Slash", shiftKey: true }, true],
  ["F6", { ...plain, key: "F6", code: "F6", shiftKey: true }, false],
])("%s against %o is %s", (keys, press, expected) => {
  expect(matches(keys, press)).toBe(expected);
});

test("keys are named as the keyboard names them", () => {
  expect(keysLabel("Mod+Shift+ArrowUp")).toBe("Ctrl Shift ↑");
});
