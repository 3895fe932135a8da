import { expect, test, vi } from "vitest";

vi.stubGlobal("addEventListener", () => undefined);
const { carryOut } = await import("./requests");

test.each([
  { action: "raise", focused: false, dialog: false, raised: 1, hash: "#/agents/a" },
  { action: "raise", focused: true, dialog: false, raised: 0, hash: "" },
  { action: "raise", focused: false, dialog: true, raised: 1, hash: "" },
  { action: "open", focused: true, dialog: false, raised: 1, hash: "#/agents/a" },
])(
  "the window comes forward without taking the user from their work: %o",
  ({ action, focused, dialog, raised, hash }) => {
    const Raise = vi.fn();
    vi.stubGlobal("window", { go: { main: { Shell: { Raise } } }, focus: () => undefined });
    vi.stubGlobal("document", { hasFocus: () => focused, querySelector: () => (dialog ? {} : null) });
    vi.stubGlobal("location", { hash: "" });
    carryOut({ action, notification: { id: "", kind: "done", title: "", body: "", agentId: "a" } });
    expect(Raise).toHaveBeenCalledTimes(raised);
    expect(location.hash).toBe(hash);
  },
);
