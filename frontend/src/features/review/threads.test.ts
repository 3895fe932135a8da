import { aPublication, aPullRequest, aThread } from "@/state/samples";
import { fileId } from "@/ui/roots";
import type { Scope } from "@sdk";
import { expect, test } from "vitest";
import { placeThreads } from "./threads";

const id = fileId({ root: "/shop", path: "price.go" });
const lines = [
  { hunk: 0, old: 2, new: 4, text: "same" },
  { hunk: 0, old: 3, text: "removed" },
  { hunk: 0, new: 5, text: "added" },
];
const at = (side: "old" | "new", line: number, path = "price.go") => aThread({ side, place: { path, line } });
const threads = [at("new", 5), at("old", 3), at("old", 2), at("new", 90), at("new", 5, "other.go"), aThread()];

function place(scope: Scope) {
  const roots = [aPublication({ pullRequest: aPullRequest({ threads }) })];
  const groups = placeThreads(roots, scope, (file) => (file === id ? lines : undefined));
  return [...groups.values()].flat().map(({ under }) => (under ? `${under.side} ${under.number}` : "top"));
}

test("a thread lies under its line, or above its file where the line is not drawn", () => {
  expect(place("all")).toEqual(["new 5", "old 3", "new 4", "top"]);
});

test("a thread is not put under a line that another scope counts differently", () => {
  expect(place("uncommitted")).toEqual(["new 5", "top", "top", "top"]);
  expect(place("turn")).toEqual([]);
});
