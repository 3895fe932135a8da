import { fileId } from "@/ui/roots";
import type { FileRef, FileRoot, Folder } from "@sdk";
import { expect, test } from "vitest";
import { combine } from "./combine";
import { indentOf } from "./fileFacts";
import { locate, splitLine } from "./paths";
import { fileRows, stepFrom } from "./rows";
import { withMoved, withoutTab, withTab, type Tabs } from "./tabs";

const file = (path: string): FileRef => ({ root: "/shop", path });
const roots: FileRoot[] = [
  { name: "web", root: "/shop/web", folder: "web", top: "/trees/shop" },
  { name: "lib", root: "/lib", folder: "", top: "/trees/lib" },
];

test.each([
  ["a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\nd\n", "A\nb\nC\nd\n"],
  ["a\nb\nc", "a\nb\nc\n", "b\nc", "b\nc\n"],
  ["a\r\rx\nb\nc", "a\r\rx\nb\nC", "new\na\r\rx\nb\nc", "new\na\r\rx\nb\nC"],
  ["a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n"],
  ["\na\nb\nc", "\n\na\nb\nc", "\na\nb\nC", "\n\na\nb\nC"],
  ["\n", "", "\n", ""],
  ["a\nb\n", "A\nb\n", "a\nB\n", undefined],
  ["one two\n", "1 two\n", "one 2\n", undefined],
  ["", "mine", "theirs", undefined],
])("%j edited to %j and to %j combines into %j", (base, mine, theirs, both) => {
  expect(combine(base, mine, theirs)).toBe(both);
  expect(combine(base, theirs, mine)).toBe(both);
});

test.each([
  ["price.go:12", { name: "price.go", line: 12 }],
  [" price.go:12:3: ", { name: "price.go", line: 12 }],
  ["price.go:", { name: "price.go" }],
  [":7", { name: "", line: 7 }],
  ["a:b.go", { name: "a:b.go" }],
])("%j means %o", (typed, meant) => {
  expect(splitLine(typed)).toEqual(meant);
});

test.each([
  ["./src/a.ts", { root: "/shop/web", path: "web/src/a.ts" }],
  ["../../lib/b.go", { root: "/lib", path: "b.go" }],
  ["/trees/lib/b.go", { root: "/lib", path: "b.go" }],
  ["/trees/library/b.go", undefined],
  ["../api/c.go", undefined],
])("%s is found at %o", (path, found) => {
  expect(locate(path, roots)).toEqual(found);
});

test.each([
  ["a\n\tb\n/*\n * c\n */", "\t"],
  ["a\n    b\n        c", "    "],
  ["a\n  b\n    c", "  "],
])("%j is indented by %j", (text, unit) => {
  expect(indentOf(text)).toBe(unit);
});

test("a glance takes the tab of the last one, until that file is kept", () => {
  const paths = ({ tabs }: Tabs) => tabs.map(({ path }) => path).join("");
  let desk = withTab(withTab({ tabs: [] }, file("a"), false), file("b"), true);
  desk = withTab(desk, file("c"), true);
  expect(paths(desk)).toBe("ac");
  desk = withTab(withTab(desk, file("c"), false), file("d"), true);
  expect(paths(desk)).toBe("acd");
  expect(withoutTab(desk, file("d"))).toEqual({ tabs: [file("a"), file("c")], active: file("c") });
});

test("the tree shows what is unfolded, and the arrows walk it", () => {
  const folders: Record<string, Folder> = {
    web: { entries: [{ name: "src", kind: "folder" }], omitted: 2 },
    "web/src": { entries: [] },
  };
  const unfolded = new Set(["web", "web/src"].map((path) => fileId({ root: "/shop/web", path })));
  const rows = fileRows(roots, unfolded, ({ path }) => folders[path]);
  expect(rows.map(({ level, name }) => `${level} ${name}`)).toEqual([
    "1 web",
    "2 src",
    "3 Empty",
    "2 2 more files: find them by name",
    "1 lib",
  ]);
  expect(stepFrom(rows, 0, "ArrowRight", 10)).toBe(1);
  expect(stepFrom(rows, 4, "ArrowRight", 10)).toBe("toggle");
  expect(stepFrom(rows, 3, "ArrowLeft", 10)).toBe(0);
  expect(stepFrom(rows, 1, "PageDown", 10)).toBe(4);
});

test("tabs follow a folder that is renamed, and none is then open twice", () => {
  const before = { tabs: ["src/a", "src2/a", "lib/a"].map(file), active: file("src/a") };
  expect(withMoved(before, file("src"), file("lib"))).toEqual({
    tabs: ["lib/a", "src2/a"].map(file),
    active: file("lib/a"),
  });
});
