import { expect, test } from "vitest";
import { changePublishForm, clearPublishForm, editProposal, publishForm } from "./publishForm";
import { openRequests, pushRequest } from "./publishing";
import { anAgent, aPublication, aPullRequest } from "./samples";

const [shop, lib] = [aPublication(), aPublication({ root: "/lib" })];
const drafted = [
  { root: "/shop", title: "Drafted", body: "Drafted body" },
  { root: "/lib", title: "Library", body: "Library body" },
];

test("what the user typed is sent, and the draft fills in the rest", () => {
  const form = { draft: true, message: " ", edits: { "/shop": { title: " Mine ", base: "release" } } };
  expect(openRequests([shop], [shop], form, drafted)).toEqual([
    {
      root: "/shop",
      draft: true,
      fork: false,
      proposals: [{ root: "/shop", title: "Mine", body: "Drafted body", base: "release" }],
    },
  ]);
});

test("roots are opened in one request, unless that would push another or fork one that needs no fork", () => {
  const sent = (due: (typeof shop)[], others: (typeof shop)[] = []) =>
    openRequests(due, [...due, ...others], {}, drafted).map(({ root, fork }) => [root, fork]);
  expect(sent([shop, lib], [aPublication({ root: "/docs", next: "nothing" })])).toEqual([[undefined, false]]);
  expect(openRequests([shop, lib], [shop, lib], {}, drafted)[0]?.proposals).toEqual(drafted);
  expect(sent([shop, lib], [aPublication({ root: "/docs", next: "push" })])).toEqual([
    ["/shop", false],
    ["/lib", false],
  ]);
  expect(sent([shop, { ...lib, needsFork: true }])).toEqual([
    ["/shop", false],
    ["/lib", true],
  ]);
});

test("a push to an open pull request asks for no fork", () => {
  expect(pushRequest(aPublication({ pullRequest: aPullRequest(), needsFork: true }), { fork: true }).fork).toBe(false);
});

test("a push forgets its message and that hooks were skipped, and opening forgets only that root's text", () => {
  const agent = anAgent({ id: "form" });
  changePublishForm(agent.id, { message: "Save", skipHooks: true, draft: true });
  for (const root of ["/shop", "/lib"]) editProposal(agent.id, root, { title: root });
  clearPublishForm(agent, ["/shop"]);
  expect(publishForm(agent.id)).toEqual({ draft: true, edits: { "/lib": { title: "/lib" } } });
  clearPublishForm(agent, ["/lib"]);
  expect(publishForm(agent.id)).toEqual({});
});
