import { expect, test } from "vitest";
import { atMost } from "./atMost";

test("no more than the limit run at once, and a failure frees its place", async () => {
  const run = atMost(2);
  let [running, most] = [0, 0];
  const task = async (fails: boolean) => {
    most = Math.max(most, ++running);
    await Promise.resolve();
    running--;
    if (fails) throw new Error("No");
  };
  const results = await Promise.allSettled([true, true, false, false, false].map((fails) => run(() => task(fails))));
  expect(results.map(({ status }) => status === "fulfilled")).toEqual([false, false, true, true, true]);
  expect(most).toBe(2);
});
