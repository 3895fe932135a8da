import { expect, test } from "vitest";
import { keysymsOf } from "./keysyms";

test("text becomes one key for each character, and none for a control character", () => {
  expect(keysymsOf("aé\t€😀\x1b\r\n")).toEqual([0x61, 0xe9, 0xff09, 0x10020ac, 0x101f600, 0xff0d]);
});
