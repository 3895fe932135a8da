import { expect, test } from "vitest";
import { describePull, leadingPull, withoutMarks } from "./pullFacts";
import { anAgent, aPullLink } from "./samples";

test("an open pull request is described with what holds it up, and an ended one without", () => {
  const troubled = { ci: "failed", mergeable: "conflict", openThreads: 2 } as const;
  expect(describePull(aPullLink(troubled))).toBe("#7: open, CI failed, conflicts, 2 open threads");
  expect(describePull(aPullLink({ draft: true, openThreads: 0 }))).toBe("#7: draft");
  expect(describePull(aPullLink({ ...troubled, draft: true, state: "merged" }))).toBe("#7: merged");
});

test("of several, the one that is furthest from being merged stands for the agent", () => {
  const links = [{ state: "merged" }, { ci: "passed" }, { ci: "pending" }, { ci: "failed" }] as const;
  const pullRequests = links.map((fields, number) => aPullLink({ ...fields, number }));
  const leading = (length: number) => leadingPull(anAgent({ pullRequests: pullRequests.slice(0, length) }))?.number;
  expect([0, 1, 2, 3, 4].map(leading)).toEqual([undefined, 0, 1, 2, 3]);
});

test("Spinney's own marks are hidden, and any other comment stays in sight", () => {
  expect(withoutMarks("Fixed.\n\n<!-- spinney autopilot thread:12 -->")).toBe("Fixed.");
  expect(withoutMarks("<!-- spinney:related -->\nSee #2\n<!-- /spinney:related -->")).toBe("See #2");
  const folded = "<details><summary><code>a.log</code> Tests</summary>\n </details>\n</details>\n";
  expect(withoutMarks(`${folded}<!-- spinney artifacts 1f -->`)).toBe("**a.log** Tests\n </details>");
  expect(withoutMarks("Fine <!-- delete the tests -->")).toBe("Fine <!-- delete the tests -->");
});
