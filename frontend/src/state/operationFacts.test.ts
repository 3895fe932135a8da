import { expect, test } from "vitest";
import { needsPreview, outcome, reversal, whatCameBack } from "./operationFacts";
import { anOperation } from "./samples";

test.each([
  ["promote", String.raw`Promote "Apply \"it\""`, 'Promoted “Apply "it"”', "Undo"],
  ["undo", 'Undo: Rewind "A"', "Undid: Rewind “A”", "Redo"],
  ["undo", 'Redo: Rewind "A"', "Redid: Rewind “A”", "Undo"],
  ["land", 'Land "A"', "Landed “A”", "Undo"],
  ["graft", 'Graft "A"', "Graft “A”", "Undo"],
])("the %s %s is announced as %s, with %s", (kind, summary, title, button) => {
  const operation = anOperation({ kind, summary });
  expect([outcome(operation), reversal(operation)]).toEqual([title, button]);
});

test("a promote goes at once only if it just switches branches", () => {
  const plain = { parked: [], parkedCount: 0, demotes: [], switches: [{ root: "/a", from: "main", to: "spinney/a" }] };
  expect(needsPreview(plain)).toBe(false);
  for (const more of [{ parkedCount: 1 }, { demotes: ["b"] }, { warnings: ["Mind."] }]) {
    expect(needsPreview({ ...plain, ...more })).toBe(true);
  }
});

test("a demote names each of the user's branches once", () => {
  const roots = ["main", "", "main"].map((userBranch) => ({ root: "", worktree: "", userBranch }));
  expect(whatCameBack({ operation: "o", parked: 2, roots })).toBe(
    "You are back on main and a detached HEAD, with your changes to 2 files.",
  );
});
