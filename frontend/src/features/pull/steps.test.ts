import { anAgent, aPublication, aPullRequest } from "@/state/samples";
import type { Publication } from "@sdk";
import { expect, test } from "vitest";
import { awaitsOpening, describeStep, firstRoot, otherSteps } from "./steps";

const agent = anAgent();

test("the button says how many pull requests it opens, and of what kind", () => {
  const roots = [aPublication(), aPublication({ next: "nothing" }), aPublication()];
  expect(describeStep(agent, aPublication(), roots).label).toBe("Open 2 pull requests");
  expect(describeStep(agent, aPublication(), roots.slice(1), true).label).toBe("Open draft pull request");
});

test("the form shows while there is work for a new pull request on a known forge", () => {
  const shows = (fields: Partial<Publication>) => awaitsOpening(aPublication(fields));
  expect(shows({ next: "sign_in", uncommitted: 1 })).toBe(true);
  expect(shows({ pullRequest: aPullRequest({ state: "merged" }) })).toBe(true);
  expect(shows({ next: "done", unpushed: 1, pullRequest: aPullRequest({ state: "merged" }) })).toBe(false);
  expect(shows({ next: "push", unpushed: 1, pullRequest: aPullRequest() })).toBe(false);
  expect(shows({ next: "push", unpushed: 1, repository: undefined })).toBe(false);
});

test("the menu has what is possible and not next", () => {
  const others = (publication: Publication) => otherSteps(agent, publication, [publication]).map(({ label }) => label);
  expect(others(aPublication())).toEqual(["Push without opening"]);
  expect(others(aPublication({ next: "fix_ci", pullRequest: aPullRequest() }))).toEqual(["Update from main", "Merge…"]);
  expect(others(aPublication({ next: "push", unpushed: 1, pullRequest: aPullRequest({ draft: true }) }))).toEqual([
    "Update from main",
    "Mark ready",
  ]);
});

test("the first root shown is one that needs the user", () => {
  const first = (...steps: Publication["next"][]) => firstRoot(steps.map((next) => aPublication({ next })))?.next;
  expect(first("nothing", "wait", "fix_ci", "merge")).toBe("fix_ci");
  expect(first("nothing", "done", "wait")).toBe("wait");
});
