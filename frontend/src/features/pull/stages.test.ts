import { aPublication, aPullRequest, aThread } from "@/state/samples";
import type { CICheck, ForgeReview, Publication, PullRequest } from "@sdk";
import { expect, test } from "vitest";
import { mergeWarnings } from "./merging";
import { stagesOf } from "./stages";
import { timelineOf } from "./timeline";

const check = (state: CICheck["state"]) => ({ id: state, name: state, state });
const review = (author: string, verdict: ForgeReview["verdict"], createdAt = "2026-01-01T12:00:00Z") => ({
  id: `${author} ${verdict}`,
  author,
  verdict,
  body: "",
  createdAt,
});
const stages = (pull: Partial<PullRequest>, publication: Partial<Publication> = {}) =>
  stagesOf(aPublication(publication), aPullRequest(pull)).map(({ text }) => text);

test("each stage says the worst that is true of it", () => {
  expect(stages({})).toEqual(["Pushed", "No checks", "No verdict", "No conflicts"]);
  const ci = [check("passed"), check("pending"), check("failed")];
  expect(stages({ ci, threads: [aThread()], mergeable: "conflict", draft: true }, { unpushed: 2 })).toEqual([
    "2 to push",
    "1 failed",
    "1 thread",
    "Conflicts",
  ]);
  expect(stages({ state: "merged", mergeable: "conflict", ci: [check("skipped")] }, { unpushed: 2 })).toEqual([
    "Pushed",
    "Skipped",
    "No verdict",
    "Merged",
  ]);
});

test("a reviewer's latest verdict counts, and a comment does not undo it", () => {
  const asked = review("reviewer", "changes_requested");
  const verdict = (...reviews: ForgeReview[]) => stages({ reviews })[2];
  expect(verdict(asked, review("reviewer", "commented"), review("owner", "approved"))).toBe("Wants changes");
  expect(verdict(asked, review("reviewer", "approved"))).toBe("Approved");
  expect(verdict(asked, review("reviewer", "dismissed"))).toBe("No verdict");
});

test("a merge warns of all that it would pass over", () => {
  expect(mergeWarnings(aPublication(), aPullRequest({ threads: [aThread({ resolved: true })] }))).toEqual([]);
  const pull = aPullRequest({ ci: [check("failed")], threads: [aThread()], blocked: "It needs an approval." });
  expect(mergeWarnings(aPublication({ uncommitted: 1 }), pull)).toEqual([
    "1 CI check failed.",
    "1 thread is not resolved.",
    "The agent has work that is not pushed, which would be left out.",
    "It needs an approval.",
  ]);
});

test("reviews and comments are told in order of time, without reviews that say nothing", () => {
  const comments = [{ id: "comment", author: "owner", body: "Why?", createdAt: "2026-01-01T13:30:00+02:00" }];
  const reviews = [review("reviewer", "commented"), review("reviewer", "approved")];
  expect(timelineOf(aPullRequest({ reviews, comments })).map(({ id }) => id)).toEqual(["comment", "reviewer approved"]);
});
