import { expect, test } from "vitest";
import { cardAfterKey, cardHeight, layOut, type Layout } from "./layout";
import { dependantsOf, stagesOf, type Linked } from "./stages";

const diamond: Linked[] = [
  { id: "tests", after: ["api", "web"] },
  { id: "api", after: ["lib"] },
  { id: "web", after: ["lib"] },
  { id: "lib" },
];

const many = (after: (index: number) => number[]): Linked[] =>
  Array.from({ length: 200 }, (_, index) => ({ id: `s${index}`, after: after(index).map((other) => `s${other}`) }));

const shapes: Record<string, Linked[]> = {
  diamond,
  independent: many(() => []),
  chain: many((index) => (index ? [index - 1] : [])),
  tree: many((index) => (index ? [Math.floor((index - 1) / 3)] : [])),
  dense: many((index) => Array.from({ length: index }, (_, other) => other)),
  shortcut: [{ id: "a" }, { id: "b", after: ["a"] }, { id: "c", after: ["a", "b"] }],
};

function overlapping({ cards, cardWidth }: Layout) {
  return cards.filter((a, index) =>
    cards.slice(0, index).some((b) => Math.abs(a.x - b.x) < cardWidth && Math.abs(a.y - b.y) < cardHeight),
  );
}

test("a step comes one stage after the latest that it follows", () => {
  expect(stagesOf(diamond)).toEqual([["lib"], ["api", "web"], ["tests"]]);
  expect(dependantsOf(diamond, "lib")).toEqual(new Set(["api", "web", "tests"]));
  expect(dependantsOf(diamond, "tests").size).toBe(0);
});

test("a cycle or an unknown step still leaves every step a place", () => {
  const wrong = [
    { id: "a", after: ["b"] },
    { id: "b", after: ["a", "b"] },
    { id: "c", after: ["gone"] },
  ];
  expect(stagesOf(wrong)).toEqual([["b", "c"], ["a"]]);
  expect(layOut(wrong, 900).links).toMatchObject([{ from: "b", to: "a" }]);
  expect(layOut([], 900)).toMatchObject({ height: 0, cards: [] });
});

test("a plan runs across where it fits, then down, and is otherwise wrapped", () => {
  expect([1100, 560, 360, 320].map((width) => layOut(diamond, width).flow)).toEqual([
    "across",
    "down",
    "down",
    "wrapped",
  ]);
  expect(layOut(diamond, 1100).links).toHaveLength(4);
  expect(layOut(diamond, 320).headings.map(({ steps }) => steps)).toEqual([1, 2, 1]);
});

test.each(Object.entries(shapes))("at any width, the cards of %s are apart, in sight and in reach", (_, steps) => {
  for (const width of [320, 560, 1100]) {
    const layout = layOut(steps, width);
    const { cards, cardWidth, height } = layout;
    expect(overlapping(layout)).toEqual([]);
    expect(cards.filter(({ x, y }) => x < 0 || y < 0 || x + cardWidth > width || y + cardHeight > height)).toEqual([]);
    const reached = new Set([cards[0]?.id ?? ""]);
    for (const id of reached) {
      for (const key of ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]) {
        reached.add(cardAfterKey(cards, id, key) ?? id);
      }
    }
    expect(reached.size).toBe(steps.length);
  }
});

test("a line that skips a stage passes beside that stage's cards", () => {
  const { cards, links, cardWidth } = layOut(shapes.shortcut ?? [], 500);
  const between = cards.find(({ id }) => id === "b");
  const path = links.find(({ from, to }) => from === "a" && to === "c")?.path ?? "";
  expect(Number(/L([\d.]+)/.exec(path)?.[1])).toBeGreaterThan((between?.x ?? Infinity) + cardWidth);
});

test("arrows follow what is drawn", () => {
  const { cards } = layOut(diamond, 1100);
  expect(cardAfterKey(cards, "lib", "ArrowRight")).toBe("api");
  expect(cardAfterKey(cards, "api", "ArrowDown")).toBe("web");
  expect(cardAfterKey(cards, "web", "ArrowRight")).toBe("tests");
  expect(cardAfterKey(cards, "lib", "ArrowLeft")).toBeUndefined();
  for (const width of [560, 561, 562, 563])
    expect(cardAfterKey(layOut(diamond, width).cards, "lib", "ArrowDown")).toBe("api");
  expect(cardAfterKey(cards, "lib", "End")).toBe("tests");
});
