import { expect, test } from "vitest";
import { commitToast, hooksSaid } from "./commits";

const api = { root: "/src/api", branch: "spinney/a", commit: "0123456789", files: 2, output: "" };
const web = {
  root: "/src/web",
  branch: "",
  commit: "abcdef0123",
  files: 1,
  output: "lint ok\n",
  warning: "No hooks.",
};

test("one commit needs no root's name", () => {
  expect(commitToast({ commits: [api] })).toEqual({
    level: "done",
    title: "Committed 2 files",
    lines: ["0123456 on spinney/a"],
  });
});

test("several commits share a toast, each with its own warning", () => {
  expect(commitToast({ commits: [api, web] })).toEqual({
    level: "warning",
    title: "Committed 3 files in 2 repositories",
    lines: ["api: 0123456 on spinney/a, 2 files", "web: abcdef0 on a detached HEAD, 1 file", "No hooks."],
  });
});

test("a root whose hooks printed nothing adds nothing", () => {
  expect(hooksSaid({ commits: [api, web] })).toBe("lint ok");
});
