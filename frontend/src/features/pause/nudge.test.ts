import { anAgent } from "@/state/samples";
import type { Capabilities, Stall } from "@sdk";
import { expect, test } from "vitest";
import { nudgeFor } from "./nudge";

test("a nudge interrupts only an agent that steering would not reach", () => {
  const stops = (kind: Stall["kind"], steer: boolean) =>
    nudgeFor(anAgent({ status: "working", capabilities: { steer } as Capabilities }), { kind, since: "", detail: "" })
      .stopFirst;
  expect([stops("repeating", true), stops("repeating", false), stops("silent", true)]).toEqual([false, true, true]);
});
