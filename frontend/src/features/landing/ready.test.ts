import { aCheckout, anAgent } from "@/state/samples";
import { expect, test } from "vitest";
import { isReady } from "./ready";

test("a settled agent is offered only for commits that have not landed", () => {
  const { changes } = aCheckout({}, 1);
  const at = (head: string) =>
    anAgent({ settled: true, checkouts: [aCheckout({ base: "1", changes: { ...changes, head } })] });
  expect(isReady(at("1"), undefined)).toBe(false);
  expect(isReady(at("2"), undefined)).toBe(true);
  expect(isReady(at("2"), "landed")).toBe(false);
  expect(isReady({ ...at("2"), settled: false }, "landed")).toBe(true);
});

test("an agent with no changes is not offered", () => {
  expect(isReady(anAgent({}, 0), undefined)).toBe(false);
  expect(isReady(anAgent({}, 1), undefined)).toBe(true);
});
