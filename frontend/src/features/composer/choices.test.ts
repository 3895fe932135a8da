import type { Harness, Workspace } from "@sdk";
import { expect, test } from "vitest";
import { chooseHarness, chooseWorkspace, offeredHarnesses } from "./choices";

const harness = (name: string, state: Harness["state"]): Harness => ({ name, label: name, state, detail: "" });
const workspace = (id: string, demo = false): Workspace => ({
  id,
  name: id,
  roots: [],
  trusted: true,
  createdAt: "",
  demo,
});

test("a workspace that was removed gives way to the newest real one", () => {
  const all = [workspace("old"), workspace("new"), workspace("demo", true)];
  expect(chooseWorkspace(all, "old")?.id).toBe("old");
  expect(chooseWorkspace(all, "removed")?.id).toBe("new");
});

test("a harness that the user chose is never swapped for one that another account pays for", () => {
  const all = [harness("claude", "needs_login"), harness("codex", "ready"), harness("mine", "ready")];
  expect(chooseHarness(all, "claude", "mine")?.name).toBe("claude");
  expect(chooseHarness(all, undefined, "mine")?.name).toBe("mine");
  expect(chooseHarness(all, undefined, "claude")?.name).toBe("codex");
});

test("a terminal, which is always ready, does not stand in for a default that needs a login", () => {
  const all = [harness("claude", "needs_login"), { ...harness("terminal", "ready"), terminal: true }];
  expect(chooseHarness(all, undefined, "claude")?.name).toBe("claude");
});

test("the scripted harness is offered only in the demo", () => {
  const all = [{ ...harness("demo", "ready"), scripted: true }];
  expect(offeredHarnesses(all, workspace("real"))).toEqual([]);
  expect(offeredHarnesses(all, workspace("demo", true))).toEqual(all);
});
