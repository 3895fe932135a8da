import { expect, test } from "vitest";
import { plainWords } from "./plainWords";

test("marks go, and what they mark stays", () => {
  expect(plainWords("## Done\n\n- Added **a cache** to `src/**/a**`\n* 2 * 3 <b>")).toBe(
    "Done\n\n• Added a cache to src/**/a**\n• 2 * 3 <b>",
  );
});

test("code blocks keep theirs", () => {
  expect(plainWords("Run:\n```sh\n# all\n- `x`\n```\n**Then** look")).toBe("Run:\n# all\n- `x`\nThen look");
});

test("a table becomes a line for each row", () => {
  expect(plainWords("| Request | Now |\n|---|:-:|\n| `?q=oak` | cached |")).toBe("Request · Now\n?q=oak · cached");
});
