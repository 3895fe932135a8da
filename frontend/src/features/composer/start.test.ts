import { expect, test } from "vitest";
import { fetchedBase, searchBases } from "./start";

const bases = { current: "main", branches: ["fix/Login", "main", "fix", "origin/main"], uncommitted: 0 };
const upstream = { upstream: "origin/main", commit: "abc123", behind: 2, ahead: 0 };

test("the fetched commit is offered only when the branch is behind, and says what it lacks", () => {
  expect(fetchedBase("main", undefined)).toBeUndefined();
  expect(fetchedBase("main", { ...upstream, behind: 0, ahead: 3 })).toBeUndefined();
  expect(fetchedBase("main", upstream)).toMatchObject({ ref: "abc123", detail: "2 commits ahead of main" });
  expect(fetchedBase("main", { ...upstream, ahead: 1 })?.detail).toContain("without your 1 unpushed commit");
});

test("a search puts the exact name first, and lets any other text be a commit", () => {
  const refs = (search: string) => searchBases(bases, fetchedBase("main", upstream), search).map(({ ref }) => ref);
  expect(refs("")).toEqual(["", "abc123", "fix/Login", "fix", "origin/main"]);
  expect(refs("fix")).toEqual(["fix", "fix/Login"]);
  expect(refs("login")).toEqual(["fix/Login", "login"]);
  expect(refs(" HEAD~2 ")).toEqual(["HEAD~2"]);
});

test("a detached HEAD, or a list that has not loaded, still has a base", () => {
  expect(searchBases(undefined, undefined, "")).toMatchObject([{ ref: "", label: "HEAD" }]);
});
