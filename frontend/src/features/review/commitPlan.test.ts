import { expect, test } from "vitest";
import { withFiles, type Listed } from "./choice";
import { planCommit } from "./commitPlan";

const file = (path: string, newBlob = "b"): Listed => ({
  id: path,
  change: { root: "/r", path, status: "modified", added: 1, removed: 0, oldBlob: "a", newBlob },
});
const [a, b, mine] = [file("a"), file("b"), file("mine")];
const ranges = [{ root: "/r", from: "1", to: "2" }];
const list = { ranges, files: [a, b, mine], usual: [a, b] };
const only = (...files: Listed[]) => withFiles(new Map(), files, true);

test("the user's earlier edits are not ticked, and are committed only by name", () => {
  const usual = planCommit(list, undefined);
  expect(usual.chosen.map(({ path }) => path)).toEqual(["a", "b"]);
  expect(usual.request).toEqual({ ranges });
  expect(planCommit(list, only(a, b)).request).toEqual({ ranges });
  expect(planCommit(list, only(a, b, mine)).request.files).toHaveLength(3);
  expect(planCommit(list, only(a, mine)).request.files).toHaveLength(2);
});

test("the digest follows the chosen changes, and no others", () => {
  const digest = (files: Listed[], choice = only(a)) => planCommit({ ...list, files }, choice).digest;
  expect(digest([a, file("b", "c")])).toBe(digest([a, b]));
  expect(digest([file("a", "c"), b])).not.toBe(digest([a, b]));
  expect(digest([a, b], only(a, b))).not.toBe(digest([a, b]));
});
