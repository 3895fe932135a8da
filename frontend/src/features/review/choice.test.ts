import { expect, test } from "vitest";
import { describeChoice, fileChoices, ticked, withFiles, withHunkToggled } from "./choice";

const one = { oldStart: 1, oldLines: 4, newStart: 1, newLines: 5 };
const two = { oldStart: 20, oldLines: 7, newStart: 21, newLines: 7 };
const file = (path: string, newBlob = "b") => ({
  id: path,
  change: { root: "/r", path, status: "modified" as const, added: 2, removed: 1, oldBlob: "a", newBlob },
  hunks: [one, two],
});
const [a, b] = [file("a"), file("b")];

test("a hunk taken from a whole file leaves the others, and all of them make it whole again", () => {
  const choice = withHunkToggled(withFiles(new Map(), [a, b], true), a, one, true);
  expect(fileChoices(choice, [a, b]).map(({ hunks }) => hunks)).toEqual([[two], undefined]);
  expect(describeChoice(fileChoices(choice, [a, b]))).toBe("1 file and 1 hunk");
  expect(ticked(choice, [a, b])).toBe("indeterminate");
  expect(ticked(withHunkToggled(choice, a, one, true), [a])).toBe(true);
  expect(ticked(withHunkToggled(choice, a, one, false), [a])).toBe("indeterminate");
  expect(ticked(withHunkToggled(choice, a, two, true), [a])).toBe(false);
});

test("chosen hunks lapse when their file changes, and a whole file stays chosen", () => {
  const choice = withHunkToggled(withFiles(new Map(), [b], true), a, one, true);
  expect(fileChoices(choice, [file("a", "c"), file("b", "c")]).map(({ path }) => path)).toEqual(["b"]);
});

test("hunks count only in the diff that they were chosen from, with or without whitespace", () => {
  const choice = withHunkToggled(new Map(), a, one, true);
  expect([false, true].map((ignoreWhitespace) => ticked(choice, [{ ...a, ignoreWhitespace }]))).toEqual([
    "indeterminate",
    false,
  ]);
});
