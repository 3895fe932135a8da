import { expect, test } from "vitest";
import { byRoot, rootNames, shortenPath } from "./roots";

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

test("only a file in one of the agent's own checkouts loses its folders", () => {
  const checkouts = [
    { root: "/shop", path: "/worktrees/shop/task" },
    { root: "/web", path: "/worktrees/web" },
  ];
  expect(shortenPath("/worktrees/shop/task/conductor.json", checkouts)).toBe("conductor.json");
  expect(shortenPath("/worktrees/web/src/page.html", checkouts)).toBe("web/src/page.html");
  expect(shortenPath("/here/a.txt", [{ root: "/src/shop", path: "/there", copy: "/here" }])).toBe("a.txt");
  for (const other of ["/worktrees/web-2/page.html", "/web/page.html", "src/main.go"]) {
    expect(shortenPath(other, checkouts)).toBe(other);
  }
});
