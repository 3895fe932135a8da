import { expect, test } from "vitest";
import { asPaste, isStray, terminalAction } from "./keys";

const plain = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };
const control = (key: string, more = {}) => ({
  ...plain,
  key,
  code: `Key${key.toUpperCase()}`,
  ctrlKey: true,
  ...more,
});

test("control characters are the program's, and Shift makes them the terminal's", () => {
  expect(terminalAction(control("c"), false)).toBeUndefined();
  expect(terminalAction(control("v"), false)).toBeUndefined();
  expect(terminalAction(control("C", { shiftKey: true }), false)).toBe("copy");
  expect(terminalAction({ ...plain, key: "Escape", code: "Escape" }, false)).toBeUndefined();
  expect(terminalAction({ ...plain, key: "Escape", code: "Escape", shiftKey: true }, true)).toBe("leave");
});

test("a full-screen program keeps Ctrl+F", () => {
  expect(terminalAction(control("f"), false)).toBe("find");
  expect(terminalAction(control("f"), true)).toBeUndefined();
  expect(terminalAction(control("f", { altKey: true }), true)).toBe("find");
});

test("a paste cannot press keys", () => {
  expect(asPaste("日本\tone\r\n\x1b[201~\x03\x9btwo\n")).toBe("日本\tone\r\n[201~two\n");
});

test("the Escape that closes the find bar, for which WebKit sends a keypress, is not the program's", () => {
  expect(isStray({ type: "keypress", key: "Escape" })).toBe(true);
  expect(isStray({ type: "keydown", key: "Escape" })).toBe(false);
  expect(isStray({ type: "keypress", key: "A" })).toBe(false);
});
