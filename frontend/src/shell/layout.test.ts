import { expect, test } from "vitest";
import { panelWidth, sidebarWidth } from "./layout";

test("widths chosen in a large window leave room for the conversation in a small one", () => {
  expect(sidebarWidth(2400, 400).size).toBe(400);
  expect(panelWidth(1999, false, 1100)?.size).toBe(1100);
  const tile = 1024 - sidebarWidth(1024, 400).size - 1;
  expect(tile - 1 - (panelWidth(tile, false, 1100)?.size ?? 0)).toBe(340);
});

test("the smallest window has room for the panel, and a narrow tile has not", () => {
  expect(panelWidth(900 - sidebarWidth(900, undefined).size - 1, false, undefined)).toBeDefined();
  expect(panelWidth(820, true, undefined)).toBeUndefined();
});
