import type { Agent } from "@sdk";
import { expect, test } from "vitest";
import { agentMenu } from "./agentMenu";
import { aCheckout, anAgent } from "./samples";

const inMain = [aCheckout({ kind: "main" })];
const promotion = { operation: "o", parked: 0, roots: [] };

test.each<[string, Partial<Agent>, string[]]>([
  ["in a worktree", {}, ["Promote", "Discard worktree"]],
  [
    "working in two",
    { status: "working", checkouts: [aCheckout(), aCheckout()] },
    ["Promote", "Stop and discard worktrees"],
  ],
  ["in the main checkout", { checkouts: inMain }, ["Move to a worktree"]],
  ["promoted and archived", { checkouts: inMain, promotion, archived: true }, ["Demote"]],
  ["archived", { archived: true }, ["Discard worktree"]],
  ["discarded", { discarded: { operation: "o", at: "", automatic: false } }, ["Restore worktree"]],
  ["with no checkout yet", { checkouts: [] }, []],
])("an agent %s is offered what it can do", (_, fields, offered) => {
  const labels = agentMenu(anAgent(fields)).flatMap((group) => group.map(({ label }) => label));
  expect(labels.filter((label) => /mote|worktree/.test(label))).toEqual(offered);
});

test.each<[Partial<Agent>, string[]]>([
  [{ status: "working" }, ["Pause"]],
  [{ status: "needs_you" }, ["Pause"]],
  [{ status: "needs_you", pause: { reason: "budget" } }, ["Continue"]],
  [{ status: "interrupted" }, ["Continue"]],
  [{ status: "interrupted", archived: true }, []],
  [{ status: "done" }, []],
])("%o can %o", (fields, offered) => {
  const labels = agentMenu(anAgent(fields)).flatMap((group) => group.map(({ label }) => label));
  expect(labels.filter((label) => /Pause|Continue/.test(label))).toEqual(offered);
});
