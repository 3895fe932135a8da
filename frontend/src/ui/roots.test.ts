import { expect, test } from "vitest";
import { byRoot, rootNames } from "./roots";

test.each([
  [["/src/shop"], ["shop"]],
  [
    ["/src/shop", "/src/shop", "/src/lib"],
    ["shop", "lib"],
  ],
  [
    ["/a/api", "/b/api", "/b/web"],
    ["a/api", "b/api", "web"],
  ],
  [
    ["/api", "/b/api"],
    ["api", "b/api"],
  ],
  [
    ["C:\\src\\shop", "/"],
    ["shop", "/"],
  ],
])("%j are named %j", (roots, names) => {
  expect([...rootNames(roots).values()]).toEqual(names);
});

test("files are grouped in the order of their roots' first files", () => {
  const files = [
    { root: "/b", path: "1" },
    { root: "/a", path: "2" },
    { root: "/b", path: "3" },
  ];
  expect([...byRoot(files)]).toEqual([
    ["/b", [files[0], files[2]]],
    ["/a", [files[1]]],
  ]);
});
