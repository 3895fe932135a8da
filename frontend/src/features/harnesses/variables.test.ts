import { expect, test } from "vitest";
import { changedVariables } from "./variables";

test("a name alone keeps its value, and one that is left out is removed", () => {
  expect(changedVariables('KEPT\nexport KEY = "a=b"\nEMPTY=', ["KEPT", "GONE", "KEY"])).toEqual({
    env: { KEY: "a=b", EMPTY: "" },
    unset: ["GONE"],
  });
});

test("a line that is no variable is refused without being repeated", () => {
  expect(() => changedVariables("A=1\nsecret", [])).toThrow(/^Write variable 2 as NAME=value\.$/);
});
