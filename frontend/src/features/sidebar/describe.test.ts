import { aCheckout, anAgent } from "@/state/samples";
import type { Agent } from "@sdk";
import { expect, test } from "vitest";
import { changeSize, describeAgent, describeHeld, formatLines } from "./describe";

test.each<[Partial<Agent>, number, string]>([
  [{}, 3, "3 files"],
  [{}, 0, "No changes"],
  [{ discarded: { operation: "o", at: "", automatic: true } }, 3, "Cleaned up"],
  [{ status: "stopped", pause: { reason: "user" } }, 0, "Paused"],
  [
    { status: "working", activity: "Thinking", stall: { kind: "silent", since: "", detail: "Quiet" } },
    0,
    "Stalled · Quiet",
  ],
  [{ status: "stopped" }, 1, "Stopped · 1 file"],
  [{ status: "working", activity: "Editing a.go" }, 3, "Editing a.go"],
  [{ status: "failed", error: { code: "x", message: "It crashed." } }, 0, "It crashed."],
])("%o with %i files reads %s", (fields, files, text) => {
  expect(describeAgent(anAgent(fields, files))).toBe(text);
});

test("the change size covers every root, and is left out when one is unknown", () => {
  const changes = { files: 1, added: 700, removed: 2, tree: "", head: "" };
  const [known, unknown] = [
    aCheckout({ changes }),
    aCheckout({ changes: { ...changes, error: { code: "x", message: "" } } }),
  ];
  expect(changeSize(anAgent({ checkouts: [known, known] }))).toEqual({ added: 1400, removed: 4 });
  expect(changeSize(anAgent({ checkouts: [known, unknown] }))).toBeUndefined();
  expect([84, 1400, 35_200].map(formatLines)).toEqual(["84", "1.4k", "35k"]);
});

test("the offer to continue counts paused and interrupted agents that were not put away", () => {
  const paused = anAgent({ status: "stopped", pause: { reason: "user" } });
  const interrupted = anAgent({ status: "interrupted" });
  const others = [anAgent({ status: "stopped" }), { ...paused, archived: true }, { ...interrupted, settled: true }];
  expect(describeHeld([paused, paused, interrupted, ...others])).toBe("2 paused, 1 interrupted");
  expect(describeHeld(others)).toBe("");
});
