import { aUsage } from "@/state/samples";
import { expect, test } from "vitest";
import { describeSource, quoteExchange } from "./wording";

const answer = { answer: "Redis.\nIt is shared.\n", forked: false, usage: aUsage() };

test("an answer says where it came from, and a cost only if one was reported", () => {
  expect(describeSource(answer)).toBe("From Spinney's record of the conversation");
  expect(describeSource({ ...answer, forked: true, usage: aUsage({ costUsd: 0.02 }) })).toBe(
    "From the harness's own context · $0.02",
  );
});

test("the message for the agent holds the question and the whole answer", () => {
  expect(quoteExchange("Which cache?", answer)).toBe(
    "I asked on the side: Which cache?\n\nThe answer was:\n> Redis.\n> It is shared.\n\n",
  );
});
