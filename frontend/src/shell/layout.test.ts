import { expect, test } from "vitest";
import { paneWidths } from "./layout";

test("widths chosen in a large window leave room for the conversation in a small one", () => {
  const chosen = { sidebarWidth: 400, changesWidth: 1100 };
  expect(paneWidths(2400, chosen)).toMatchObject({ sidebar: { width: 400 }, changes: { width: 1100 } });
  const { sidebar, changes } = paneWidths(1024, chosen);
  expect(1024 - sidebar.width - changes.width).toBe(340);
});
