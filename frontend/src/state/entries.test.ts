import { expect, test } from "vitest";
import { applyEvents, entriesFromPage, prependPage, type Entry } from "./entries";
import { anItem, itemAppended, itemUpdated } from "./samples";

const texts = (entries: readonly Entry[]) => entries.map(({ blocks }) => blocks.join(""));
const page = (cursor: number, first: number, ...items: string[]) => ({
  cursor,
  items: items.map((text, index) => anItem(first + index, { text })),
});

test("of the events that raced a page, only those after its cursor are applied", () => {
  const missed = [
    itemUpdated(9, anItem(1, { text: "a" })),
    itemAppended(10, 1, "b"),
    itemAppended(11, 1, "c"),
    itemUpdated(12, anItem(2, { text: "next" })),
  ];
  expect(texts(entriesFromPage(page(10, 1, "ab"), missed))).toEqual(["abc", "next"]);
});

test("an empty conversation takes its first item", () => {
  expect(
    texts(entriesFromPage(page(1, 1), [itemUpdated(2, anItem(1, { text: "a" })), itemAppended(3, 1, "b")])),
  ).toEqual(["ab"]);
});

test("a whole item replaces the deltas before it in the same batch", () => {
  const events = [itemAppended(2, 1, "b"), itemUpdated(3, anItem(1, { text: "ab" })), itemAppended(4, 1, "c")];
  const [entry] = entriesFromPage(page(1, 1, "a"), events);
  expect(entry).toMatchObject({ item: { text: "abc" }, blocks: ["abc"], cursor: 4 });
});

test("events about items that are not held change nothing, and untouched entries keep their identity", () => {
  const held = entriesFromPage(page(1, 50, "a", "b"), []);
  const next = applyEvents(held, [itemUpdated(2, anItem(3)), itemAppended(3, 49, "x"), itemAppended(4, 51, "c")]);
  expect(texts(next)).toEqual(["a", "bc"]);
  expect(next[0]).toBe(held[0]);
});

test("an older page that is ahead of the stream does not get a delta twice", () => {
  const held = entriesFromPage(page(10, 2, "new"), []);
  const both = prependPage(held, page(20, 1, "old!"), []);
  expect(texts(applyEvents(both, [itemAppended(15, 1, "!"), itemAppended(16, 2, "er")]))).toEqual(["old!", "newer"]);
});

test("an older page that is behind the stream catches up without repeating held items", () => {
  const missed = [itemAppended(12, 1, "!"), itemUpdated(13, anItem(2, { text: "newer" }))];
  const held = entriesFromPage(page(10, 2, "new"), missed);
  expect(texts(prependPage(held, page(11, 1, "old"), missed))).toEqual(["old!", "newer"]);
});
