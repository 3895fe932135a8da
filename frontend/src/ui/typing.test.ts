import { expect, test } from "vitest";
import { sendsMessage } from "./typing";

test("only a plain Enter sends", () => {
  const enter = { key: "Enter", shiftKey: false, isComposing: false, keyCode: 13 };
  expect(sendsMessage(enter)).toBe(true);
  expect(sendsMessage({ ...enter, shiftKey: true })).toBe(false);
  expect(sendsMessage({ ...enter, isComposing: true })).toBe(false);
  expect(sendsMessage({ ...enter, keyCode: 229 })).toBe(false);
});
