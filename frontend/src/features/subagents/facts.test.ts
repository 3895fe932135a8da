import { anAgent } from "@/state/samples";
import { expect, test } from "vitest";
import { canBeSaved, canHaveSubagents, describeSubagent } from "./facts";

test("subagents stop at the second level, and only a finished one can be saved", () => {
  expect(canHaveSubagents(anAgent({ subagent: { depth: 1 } }))).toBe(true);
  expect(canHaveSubagents(anAgent({ subagent: { depth: 2 } }))).toBe(false);
  expect(canHaveSubagents(anAgent({ archived: true }))).toBe(false);
  expect(canBeSaved(anAgent({ status: "done" }))).toBe(false);
  expect(canBeSaved(anAgent({ status: "working", subagent: { depth: 1 } }))).toBe(false);
  expect(canBeSaved(anAgent({ status: "done", subagent: { depth: 1 } }))).toBe(true);
});

test("a subagent's line says how it stands and where it works", () => {
  const shared = anAgent({ status: "done", activity: "", subagent: { depth: 1, shared: true } });
  expect(describeSubagent(shared, "Codex")).toBe("Done · in this checkout · Codex");
  expect(describeSubagent({ ...shared, permissions: "read-only", activity: "Reading" }, "Codex")).toBe(
    "Reading · read-only · Codex",
  );
  expect(describeSubagent({ ...shared, pause: { reason: "user" } }, "Codex")).toMatch(/^Paused/);
});
