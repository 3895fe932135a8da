import { expect, test } from "vitest";
import { formatMention, mentionAt, mentionOf, mentionRootPaths, pathsIn, shellWord } from "./mentions";

test.each<[string, string | undefined, string?]>([
  ["@|", "", "@"],
  ["see (@src/pr|ice.go) now", "src/pr", "@src/price.go"],
  ["これ@価格|を直して", "価格", "@価格"],
  ['@"my no|tes.txt" now', "my no", '@"my notes.txt"'],
  ['@"my no| and @"b c"', "my no", '@"my no'],
  ["me@exam|", undefined],
  ["@a.go |", undefined],
  ['@"a b"|', undefined],
])("in %s the mention being typed is %s", (marked, query, whole) => {
  const text = marked.replace("|", "");
  const typed = mentionAt(text, marked.indexOf("|"));
  expect([typed?.query, typed && text.slice(typed.start, typed.end)]).toEqual([query, whole]);
});

test("a path is quoted when its end would otherwise be unclear", () => {
  expect(["a.go", "a b/", "v(1)"].map((path) => formatMention(path))).toEqual(["@a.go", '@"a b/"', '@"v(1)"']);
  expect(formatMention("a b/", true)).toBe('@"a b/');
});

const roots = ["/home/me/my shop", "/home/me/lib (2)"];

test.each([
  ["/home/me/my shop/src/a.go", "@src/a.go"],
  ["/home/me/my shop/my notes.txt\r\n/home/me/lib (2)/x.go\n", '@"my notes.txt"\r\n@"../lib (2)/x.go"\n'],
  ["'/home/me/my shop/a b'", '@"a b"'],
  ["/home/me/my\\ shop/src/", "@src/"],
  ["file:///home/me/my%20shop/caf%C3%A9.md", "@café.md"],
  ["/home/me/my shop", "@."],
  ["    at run (/home/me/my shop/src/a.js:12:3)", "    at run (@src/a.js:12:3)"],
  ["/home/me/my shop/a.go is unlike /home/me/my shop/b.go", "@a.go is unlike @b.go"],
  ["/home/me/my shopping/a.go, /home/me/my shop.old/a, /mnt/home/me/my shop/a", undefined],
  ['@"/home/me/my shop/a.go" and /etc/hosts', undefined],
])("%j is pasted as %j", (text, pasted) => {
  expect(mentionRootPaths(text, roots)).toBe(pasted ?? text);
});

test("dropped addresses become mentions, also on Windows and outside the roots", () => {
  const paths = pathsIn(
    "# a comment\r\nfile:///C:/shop/a%20b.go\r\nhttps://example.com/\r\nfile:///D:/x.log\r\nfile:///%zz",
  );
  expect(paths.map((path) => mentionOf(path, ["C:\\shop"]))).toEqual(['@"a b.go"', "@D:/x.log"]);
});

test("a path that is dropped into a command line stays one word", () => {
  expect(["/a/b.txt", "/a/$(rm x) it's"].map(shellWord)).toEqual(["/a/b.txt", "'/a/$(rm x) it'\\''s'"]);
});
