import { anAgent } from "@/state/samples";
import type { Agent } from "@sdk";
import { expect, test } from "vitest";
import {
  cloudFollowUp,
  cloudTask,
  commandRefusal,
  completions,
  offeredCommands,
  parseCandidates,
  parseCommand,
} from "./commands";

const inWorktree = anAgent();
const inMain = anAgent({ checkouts: inWorktree.checkouts.map((checkout) => ({ ...checkout, kind: "main" })) });
const parallel = ["/multitask", "/best-of-n"];
const forAgent = ["/btw", ...parallel, "/in-cloud", "/autopilot"];
const promoted = { ...inMain, promotion: { operation: "o", parked: 0, roots: [] } };

test("a command is the whole first word, and what follows it keeps its lines", () => {
  expect(parseCommand(" /worktree\nfix it\n  twice ")).toEqual({ name: "/worktree", text: "fix it\n  twice" });
  expect(parseCommand("/apply-worktree ")).toEqual({ name: "/apply-worktree", text: "" });
  for (const text of ["/compact", "/worktrees", "/worktree/a.go is wrong", "use /worktree", "/", ""]) {
    expect(parseCommand(text), text).toBeUndefined();
  }
});

test("the menu offers what fits the agent, until the name is typed", () => {
  const offered = (draft: string, agent?: Agent) => completions(draft, offeredCommands(agent)).map(({ name }) => name);
  expect(offered("/")).toEqual(["/worktree", ...parallel]);
  expect(offered("/", inMain)).toEqual(["/worktree", ...forAgent]);
  expect(offered("/", inWorktree)).toEqual(["/apply-worktree", "/delete-worktree", ...forAgent]);
  expect(offered("/d", inWorktree)).toEqual(["/delete-worktree"]);
  expect(offered("/worktree", inWorktree)).toEqual([]);
  expect(offered("/", promoted)).toEqual(forAgent);
  expect(offered("/", { ...promoted, terminal: true })).toEqual([]);
  for (const draft of ["", "/worktree ", "/compact"]) expect(offered(draft), draft).toEqual([]);
});

test("a command that does not fit is refused with the way on", () => {
  expect(commandRefusal({ name: "/apply-worktree", text: "" })).toContain("Open that agent");
  expect(commandRefusal({ name: "/delete-worktree", text: "" }, inMain)).toContain("/worktree moves it");
  expect(commandRefusal({ name: "/delete-worktree", text: "does what?" }, inWorktree)).toContain("Send it alone");
  expect(commandRefusal({ name: "/worktree", text: "go" }, promoted)).toContain("Demote it");
  expect(commandRefusal({ name: "/worktree", text: "" }, inWorktree)).toContain("already");
  expect(commandRefusal({ name: "/worktree", text: "go" }, inWorktree)).toBeUndefined();
  expect(commandRefusal({ name: "/worktree", text: "" }, inMain)).toBeUndefined();
});

test("the repository's commands and then the harness's follow Spinney's, and cannot take an earlier name", () => {
  const saved = [{ name: "test-all" }, { name: "btw", description: "Shadowed" }, { name: "test" }, { name: "Tidy" }];
  const found = { commands: saved, harnessCommands: [{ name: "test" }, { name: "kit:code-review" }] };
  const offered = (draft: string) => completions(draft, offeredCommands(promoted, found)).map(({ name }) => name);
  expect(offered("/")).toEqual([...forAgent, "/test-all", "/test", "/Tidy", "/kit:code-review"]);
  expect(offered("/rev")).toEqual(["/kit:code-review"]);
  expect(offered("/test")).toEqual(["/test", "/test-all"]);
  expect(offered("/ti")).toEqual(["/Tidy"]);
});

test("a side question needs an agent and a question, and nothing else", () => {
  expect(commandRefusal({ name: "/btw", text: "why?" })).toContain("Open that agent");
  expect(commandRefusal({ name: "/btw", text: "" }, inMain)).toContain("Type the question");
  expect(commandRefusal({ name: "/btw", text: "why?" }, promoted)).toBeUndefined();
});

test("candidates are a list with no spaces at the start of a best-of-N", () => {
  expect(parseCandidates("claude:opus,builtin:lab/m,fast Cache it,\ntwice")).toEqual({
    candidates: ["claude:opus", "builtin:lab/m", "fast"],
    task: "Cache it,\ntwice",
  });
  expect(parseCandidates("First, cache it")).toEqual({ candidates: [], task: "First, cache it" });
  expect(commandRefusal({ name: "/best-of-n", text: "a,b" })).toContain("Type the task");
  expect(commandRefusal({ name: "/best-of-n", text: "a,b go" }, promoted)).toBeUndefined();
});

test("an & sends a new task to the cloud, and a follow-up only with a space after it", () => {
  expect(["&fix it", " & fix it", "/in-cloud fix it"].map(cloudTask)).toEqual(["fix it", "fix it", "fix it"]);
  expect(cloudTask("this & that")).toBeUndefined();
  expect(["& go on", "&", "&mut is wrong"].map(cloudFollowUp)).toEqual(["go on", "", undefined]);
});

test("/multitask needs a task, or else queued messages", () => {
  const queued = anAgent({ queue: [{ id: "m", preview: "Later" }] });
  expect(commandRefusal({ name: "/multitask", text: "" })).toBe("Type the task after /multitask.");
  expect(commandRefusal({ name: "/multitask", text: "" }, inWorktree)).toContain("there are none");
  expect(commandRefusal({ name: "/multitask", text: "" }, queued)).toBeUndefined();
  expect(commandRefusal({ name: "/multitask", text: "go" }, anAgent({ terminal: true }))).toContain("Plan tab");
});
