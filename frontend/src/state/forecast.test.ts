import type { Agent, Clash } from "@sdk";
import { expect, test } from "vitest";
import { clashSummary } from "./forecast";

const checkouts = [
  { root: "/api", baseBranch: "main" },
  { root: "/web", baseBranch: "trunk" },
];
const summary = (...clashes: Omit<Clash, "paths">[]) =>
  clashSummary({ checkouts, clashes } as Agent, (id) => (id === "unknown" ? undefined : id.toUpperCase()));

test("each other side is named once, whatever the number of roots", () => {
  expect(summary()).toBeUndefined();
  expect(summary({ with: "a", root: "/api" }, { with: "a", root: "/web" })).toBe("Will conflict with “A”");
  expect(summary({ root: "/api" }, { root: "/web" })).toBe("Will conflict with main and trunk");
  expect(summary({ with: "unknown", root: "/api" })).toBe("Will conflict with another agent");
});

test("a long list is cut short", () => {
  const clashes = ["a", "b", "c", "d"].map((id) => ({ with: id, root: "/api" }));
  expect(summary(...clashes)).toMatch(/^Will conflict with “A”, “B”,? and 2 others$/);
});
