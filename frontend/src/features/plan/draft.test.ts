import type { PlanSpec } from "@sdk";
import { expect, test } from "vitest";
import { addStep, changeStep, nameAfterTitle, removeStep, tidy, toggleLink } from "./draft";

const chain: PlanSpec = {
  steps: [
    { id: "lib", prompt: "a" },
    { id: "step-4", prompt: "b", after: ["lib"] },
    { id: "tests", prompt: "c", after: ["step-4", "lib"] },
  ],
};
const links = ({ steps }: PlanSpec) => Object.fromEntries(steps.map(({ id, after = [] }) => [id, after]));

test("a new step gets an ID that no other has", () => {
  const [spec, id] = addStep(chain, "lib");
  expect(id).toBe("step-4-2");
  expect(links(spec)[id]).toEqual(["lib"]);
});

test("a step that is named after its title keeps its links", () => {
  const named = (title: string) => nameAfterTitle(changeStep(chain, "step-4", { title }), "step-4");
  expect(links(named("Café menü!")[0])).toEqual({ lib: [], "cafe-menu": ["lib"], tests: ["cafe-menu", "lib"] });
  expect(named("Tests")[1]).toBe("tests-2");
  expect(named("支払い")[1]).toBe("step-4");
});

test("removing a step keeps the order of the rest", () => {
  const straight = toggleLink(chain, "lib", "tests");
  expect(links(straight).tests).toEqual(["step-4"]);
  expect(links(removeStep(straight, "step-4"))).toEqual({ lib: [], tests: ["lib"] });
  expect(links(removeStep(chain, "step-4"))).toEqual({ lib: [], tests: ["lib"] });
});

test("a link that would close a cycle is not made", () => {
  expect(toggleLink(chain, "tests", "lib")).toBe(chain);
  expect(toggleLink(chain, "lib", "lib")).toBe(chain);
});

test("what is sent has no empty lines, and a read-only step owns nothing", () => {
  const steps = [
    { id: "a", prompt: "p", title: " ", owns: [" my docs/** ", ""], harness: "", after: [] },
    { id: "b", prompt: "p", owns: ["kept/while/editing"], readOnly: true },
  ];
  expect(tidy({ steps, shared: [""], deferChecks: false })).toEqual({
    steps: [
      { id: "a", prompt: "p", owns: ["my docs/**"] },
      { id: "b", prompt: "p", readOnly: true },
    ],
  });
});
