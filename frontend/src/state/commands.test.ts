import { expect, test, vi } from "vitest";
import { commandWithKeys, installFeatures, type Command } from "./commands";

vi.stubGlobal("location", { hash: "" });

test("a key press builds the commands of no feature but the one that has the key", () => {
  const listing = (id: string) => vi.fn((): Command[] => [{ id, label: id, group: "General", keys: [`Mod+${id}`] }]);
  const lists = [listing("A"), listing("B")];
  installFeatures(lists.map((commands) => ({ commands })));
  vi.clearAllMocks();
  expect(commandWithKeys((keys) => keys === "Mod+C")).toBeUndefined();
  expect(commandWithKeys((keys) => keys === "Mod+B")?.id).toBe("B");
  expect(lists.map(({ mock }) => mock.calls.length)).toEqual([0, 1]);
});
