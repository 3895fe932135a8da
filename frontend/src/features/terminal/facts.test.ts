import { expect, test } from "vitest";
import { describeExit, noteOn, tabNames } from "./facts";

test("tabs are named by shell, or by root where there are several", () => {
  const [api, web] = [
    { root: "/code/api", path: "/w/api" },
    { root: "/code/web", path: "/w/web" },
  ];
  const shell = ({ root }: typeof api) => ({ root, title: "zsh" });
  expect(tabNames([shell(api), shell(api)], [api])).toEqual(["zsh", "zsh 2"]);
  expect(tabNames([shell(web), shell(api), shell(web)], [api, web])).toEqual(["web", "api", "web 2"]);
});

test("Spinney's reason for an end comes before the signal that it used", () => {
  expect(describeExit("shell", { code: 129, signal: "SIGHUP", reason: "It moved." })).toBe("It moved.");
  expect(describeExit("shell", { code: 137, signal: "SIGKILL" })).toBe("The shell was ended by SIGKILL.");
  expect(describeExit("program", { code: 2 })).toBe("The program exited with code 2.");
});

test("an interactive program that is quiet is not said to be done", () => {
  expect(noteOn({ status: "done", activity: "", program: "my-agent" })).toContain("gone quiet");
  expect(noteOn({ status: "done", activity: "" })).toContain("cannot approve");
});
