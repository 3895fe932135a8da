import { draftOf, setDraft } from "@/state/drafts";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { afterSending, asideKey, backToDraft, recall, remember } from "./history";

beforeEach(() => {
  const stored = new Map<string, string>();
  const [getItem, setItem, removeItem] = [stored.get.bind(stored), stored.set.bind(stored), stored.delete.bind(stored)];
  vi.stubGlobal("localStorage", { getItem, setItem, removeItem });
});
afterEach(() => vi.unstubAllGlobals());

function walk(key: string, ...steps: (1 | -1)[]): string[] {
  return steps.map((step) => (recall(key, step) ? draftOf(key) : "no more"));
}

test("the history is walked without repeats, and ends at the draft", () => {
  for (const text of ["one", "two", "one", " "]) remember("a", text);
  remember("other", "not this");
  setDraft("a", "half a thought");
  expect(walk("a", -1, 1, 1, 1, -1, -1, -1)).toEqual([
    "no more",
    "one",
    "two",
    "no more",
    "one",
    "half a thought",
    "no more",
  ]);
});

test("neither the draft nor an edit to a recalled message is lost", () => {
  remember("b", "one");
  setDraft("b", "draft");
  recall("b", 1);
  setDraft("b", "one, edited");
  expect([backToDraft("b"), draftOf("b"), backToDraft("b")]).toEqual([true, "draft", false]);
  expect(walk("b", 1)).toEqual(["one, edited"]);
  setDraft("b", "");
  afterSending("b");
  expect([draftOf("b"), draftOf(asideKey("b"))]).toEqual(["draft", ""]);
});

test("after a reload in the middle of a walk, Down still finds the draft", () => {
  setDraft("c", "recalled");
  setDraft(asideKey("c"), "draft");
  expect(walk("c", -1, 1)).toEqual(["draft", "recalled"]);
});
