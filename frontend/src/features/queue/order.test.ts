import { expect, test } from "vitest";
import { afterMove, moveOnto } from "./order";

const queue = ["s", "a", "b", "c"].map((id) => ({ id, preview: id, steering: id === "s" }));
const order = (id: string, target?: string) =>
  afterMove(queue, moveOnto(queue, id, target))
    .map((message) => message.id)
    .join("");

test("a message takes the place of the one that it is dropped on", () => {
  expect(order("c", "a")).toBe("scab");
  expect(order("a", "c")).toBe("sbca");
  expect(moveOnto(queue, "c", "a")).toEqual({ id: "c", position: 1 });
});

test("nothing moves past a steering message, or once a message has been sent", () => {
  for (const [id, target] of [["c", "s"], ["s", "c"], ["sent", "a"], ["a", "sent"], ["a", "a"], ["a"]]) {
    expect(moveOnto(queue, id ?? "", target)).toBeUndefined();
  }
  expect(afterMove(queue, { id: "sent", position: 0 })).toBe(queue);
});
