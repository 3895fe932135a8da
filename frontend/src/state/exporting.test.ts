import { expect, test } from "vitest";
import { exportName } from "./exporting";

test.each([
  ["Fix ../the: *price*?", "fix-the-price-a1.md"],
  ["注文を直す", "注文を直す-a1.md"],
  ["/\\\n", "conversation-a1.md"],
  ["𠀀".repeat(300), `${"𠀀".repeat(50)}-a1.md`],
])("names the file for title %#", (title, name) => {
  expect(exportName({ id: "a1", title })).toBe(name);
});
