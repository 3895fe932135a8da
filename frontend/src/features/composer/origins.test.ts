import type { OriginChoice } from "@sdk";
import { expect, test } from "vitest";
import { linkedOrigin, nameOrigin, searchOrigins } from "./origins";

test.each([
  ["https://git.example.com/team/shop/pull/7/files?w=1#diff", "pull request #7"],
  [" https://example.com/gitea/team/shop/pulls/12 ", "pull request #12"],
  ["https://git.example.com/team/shop/issues/3#issuecomment-9", "issue #3"],
  ["https://git.example.com/team/shop/tree/fix/login", "branch fix/login"],
  ["https://git.example.com/team/shop/src/branch/next/", "branch next"],
  ["https://git.example.com/team/shop", undefined],
  ["Look at https://git.example.com/team/shop/pull/7", undefined],
  ["javascript://x/team/shop/pull/7", undefined],
])("%s is %s", (text, name) => {
  const origin = linkedOrigin(text);
  expect(origin && nameOrigin(origin)).toBe(name);
});

test("a search finds titles, numbers and authors, and offers a number that is not listed", () => {
  const all: OriginChoice[] = [
    { kind: "issue", ref: "71", title: "Totals are wrong", author: "reviewer" },
    { kind: "issue", ref: "7", title: "Café menu", author: "stranger" },
  ];
  const refs = (search: string) => searchOrigins(all, "issue", search).map(({ ref }) => ref);
  expect(refs("")).toEqual(["71", "7"]);
  expect(refs("#7")).toEqual(["7", "71"]);
  expect(refs("cafe stranger")).toEqual(["7"]);
  expect(refs("1")).toEqual(["71", "1"]);
  expect(refs("nothing")).toEqual([]);
});
