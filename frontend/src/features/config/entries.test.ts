import type { ConfigEntry } from "@sdk";
import { expect, test } from "vitest";
import { byKind } from "./entries";

const entry = (kind: ConfigEntry["kind"], name: string): ConfigEntry => ({ kind, name, source: "", use: "spinney" });

test("entries are gathered by kind, and kinds with none are left out", () => {
  const groups = byKind([entry("hook", "stop"), entry("rule", "b"), entry("rule", "a")]);
  expect(groups.map(({ heading, entries }) => [heading, ...entries.map(({ name }) => name)])).toEqual([
    ["Rules", "b", "a"],
    ["Hooks", "stop"],
  ]);
});
