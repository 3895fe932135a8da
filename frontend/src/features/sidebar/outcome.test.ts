import { anAgent } from "@/state/samples";
import { expect, test } from "vitest";
import { actionsFor } from "./actions";
import { describeOutcome } from "./outcome";

const words = { label: "Mark % settled", did: "Marked % settled" };
const result = (title: string, failure?: string) => ({ agent: anAgent({ title }), failure });

test("an outcome counts what was done, and names what failed", () => {
  expect(describeOutcome(words, [result("$& 100%")])).toEqual({
    level: "done",
    title: "Marked “$& 100%” settled",
    lines: [],
  });
  expect(describeOutcome(words, [result("A"), result("B", "Busy."), result("C", "Busy.")], 2)).toEqual({
    level: "warning",
    title: "Marked 1 of 3 agents settled",
    lines: ["“B”, “C”: Busy.", "It does not apply to the other 2."],
  });
  expect(describeOutcome(words, [result("A", "Busy.")])).toEqual({
    level: "error",
    title: "Could not mark “A” settled",
    lines: ["Busy."],
  });
});

test("an action is offered while it applies to any agent, and then its opposite is", () => {
  const offered = (...agents: Parameters<typeof anAgent>[0][]) =>
    actionsFor(agents.map((each) => anAgent(each))).map(({ id }) => id);
  expect(offered({ pinned: true, unread: true }, { status: "working" })).toEqual([
    "pin",
    "snooze",
    "mark-read",
    "settle",
    "stop",
    "archive",
    "discard",
  ]);
  expect(offered({ pinned: true, settled: true })).toEqual([
    "unpin",
    "snooze",
    "mark-unread",
    "unsettle",
    "archive",
    "discard",
  ]);
  expect(offered({ archived: true })).toEqual(["unarchive", "discard"]);
});
