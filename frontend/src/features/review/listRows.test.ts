import { aCheckout } from "@/state/samples";
import { expect, test } from "vitest";
import { listRows } from "./listRows";

const file = (root: string, path: string) => ({
  id: `${root}/${path}`,
  change: { root, path, status: "added" as const, added: 1, removed: 0 },
});

test("one root has no heading", () => {
  expect(listRows([aCheckout({ root: "/api" })], [file("/api", "a")]).map(({ key }) => key)).toEqual(["/api/a"]);
});

test("each of several roots has a heading, in the workspace's order", () => {
  const checkouts = [
    aCheckout({ root: "/web" }),
    aCheckout({ root: "/docs", notIsolated: true }),
    aCheckout({ root: "/api" }),
  ];
  const rows = listRows(checkouts, [file("/api", "a"), file("/web", "b")]);
  expect(rows.map(({ key }) => key)).toEqual(["/web", "/web/b", "/docs", "/api", "/api/a"]);
  expect(rows[2]).toMatchObject({ name: "docs", notIsolated: true, files: [] });
});
