import type { Setup } from "@sdk";
import { expect, test } from "vitest";
import { describeProgress, summariseSetup } from "./setupSummary";

function setup(state: Setup["state"], statuses: Setup["steps"][number]["status"][], copied = 0): Setup {
  return { state, root: "/shop", copied, steps: statuses.map((status) => ({ command: "make", status })) };
}

test("a finished setup counts only the steps that ran", () => {
  expect(summariseSetup(setup("done", ["done", "done", "pending"]))).toBe("Worktree ready, 2 setup steps ran");
  expect(summariseSetup(setup("done", [], 1))).toBe("Worktree ready, 1 file copied");
});

test("a setup that did not finish is never called ready", () => {
  expect(summariseSetup(setup("skipped", ["done", "failed"]))).toBe("Continued after setup step 2 failed");
  expect(summariseSetup(setup("skipped", ["pending"], 3))).toBe("Worktree setup skipped");
  expect(summariseSetup(setup("stopped", ["done", "pending"]))).toContain("stopped");
});

test("progress names the step, when there is one", () => {
  expect(describeProgress(setup("running", ["done", "running", "pending"]))).toBe("Step 2 of 3");
  expect(describeProgress(setup("failed", ["failed", "pending"]))).toBe("Step 1 of 2 failed");
  expect(describeProgress(setup("failed", []))).toBe("Failed");
});

test("a repository's lists are named once each, and never called a worktree's setup", () => {
  const lists = (["hooks", "hooks", "mcp"] as const).map((purpose) => ({ purpose, source: "", commands: [] }));
  expect(summariseSetup({ ...setup("done", []), lists })).toBe("Approved the repository’s hooks and MCP servers");
  expect(summariseSetup({ ...setup("skipped", []), lists })).toMatch(/^Went on without/);
});
