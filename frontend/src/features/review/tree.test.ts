import { aCheckout } from "@/state/samples";
import { expect, test } from "vitest";
import { filtered, treeRows } from "./tree";

const file = (path: string, root = "/api") => ({
  id: `${root}:${path}`,
  change: { root, path, status: "added" as const, added: 1, removed: 0 },
});
const files = ["README", "src/app/a.ts", "src/app/ui/b.ts", "z", "z/[id].ts"].map((path) => file(path));
const drawn = (...of: Parameters<typeof treeRows>) =>
  treeRows(...of).map(({ name, depth }) => " ".repeat(depth) + name);

test("folders that hold only a folder share a row, and a closed one hides its files", () => {
  const one = [aCheckout({ root: "/api" })];
  expect(drawn(one, files, new Set())).toEqual(["README", "src/app", " a.ts", " ui", "  b.ts", "z", "z", " [id].ts"]);
  expect(drawn(one, files, new Set(["/api/src/app/", "/api/z/"]))).toEqual(["README", "src/app", "z", "z"]);
});

test("each of several roots has a row, in the workspace's order", () => {
  const checkouts = ["/web", "/docs", "/api"].map((root) => aCheckout({ root }));
  expect(drawn(checkouts, [file("a"), file("b", "/web")], new Set())).toEqual(["web", " b", "docs", "api", " a"]);
});

test("a filter is plain words, in any case and order", () => {
  expect(filtered(files, "B.TS src")).toEqual([files[2]]);
  expect(filtered(files, "[id")).toEqual([files[4]]);
  expect(filtered(files, ".*")).toEqual([]);
});
