import { expect, test } from "vitest";
import { quoteOf } from "./threadQuote";

test("a thread quotes the last lines of its hunk, without the headers", () => {
  const hunk =
    "--- a/p\n+++ b/p\n@@ -1,3 +1,3 @@\n package shop\n-price = 10\n\\ No newline at end of file\n+price = 12";
  expect(quoteOf(hunk)).toEqual([
    { kind: "same", text: "package shop" },
    { kind: "removed", text: "price = 10" },
    { kind: "added", text: "price = 12" },
  ]);
  expect(quoteOf(hunk, 1)).toEqual([{ kind: "added", text: "price = 12" }]);
  expect(quoteOf(undefined)).toEqual([]);
});
