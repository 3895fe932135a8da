import type { Check, ProjectChecks } from "@sdk";
import { expect, test } from "vitest";
import { asProjectFile, proposedRows, rowsOf } from "./rows";

const [unit, lint] = [
  { name: "test", command: "go test" },
  { name: "lint", command: "go vet" },
];
const project: ProjectChecks = { root: "/shop", dir: "/shop", approved: [unit, lint] };

test("a result counts only for the command and the root that it ran", () => {
  const passed: Check = { ...unit, id: "a", root: "/shop", state: "passed", passed: true, tree: "t" };
  const states = (results: Check[]) => rowsOf([project], results).map(({ state }) => state);
  expect(states([passed])).toEqual(["passed", "stopped"]);
  expect(states([{ ...passed, command: "true" }])).toEqual(["stopped", "stopped"]);
  expect(states([{ ...passed, root: "/web" }])).toEqual(["stopped", "stopped"]);
});

test("a proposal shows what is new, changed and removed", () => {
  const checks = [
    { ...unit, timeoutMinutes: 30 },
    { name: "build", command: "make" },
  ];
  const rows = proposedRows({ ...project, proposed: { root: "/shop", source: "f", digest: "d", checks } });
  expect(rows.map(({ name, change }) => `${name} ${change}`)).toEqual(["test Changed", "build New", "lint Removed"]);
});

test("checks are written as a project's file holds them", () => {
  expect(JSON.parse(asProjectFile([unit, { ...lint, timeoutMinutes: 2 }]))).toEqual({
    checks: { test: "go test", lint: { command: "go vet", timeoutMinutes: 2 } },
  });
});
