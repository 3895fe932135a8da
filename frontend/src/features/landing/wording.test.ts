import type { ProjectChecks } from "@sdk";
import { expect, test } from "vitest";
import { describeGate, moved } from "./wording";

const check = (name: string) => ({ name, command: "true" });
const project = (more: Partial<ProjectChecks>): ProjectChecks => ({ root: "/a", dir: "/a", approved: [], ...more });

test("the dialog names the checks that will run, and warns when none will", () => {
  const proposed = { root: "/a", source: "/a/project.json", checks: [check("new")], digest: "1" };
  const approved = [
    project({ approved: [check("test"), check("lint")], proposed }),
    project({ approved: [check("test")] }),
  ];
  expect(describeGate(approved)).toEqual({
    text: "2 checks will run on the combined tree: test and lint.",
    warns: false,
  });
  expect(describeGate([project({})]).text).toContain("no checks");
  expect(describeGate([...approved, project({ proposed })]).text).toContain("wait for your approval");
});

test("an agent changes places with its neighbour, past those that cannot land", () => {
  expect(moved(["a", "busy", "b"], "b", "a")).toEqual(["b", "busy", "a"]);
});
