import { afterAll, expect, test, vi } from "vitest";

// As much of a page on macOS as the keys and the tiles touch.
class FakeElement {
  closest = () => this;
}
const listeners: ((event: unknown) => void)[] = [];
const focusBox = vi.fn();
const activeTile = { querySelector: () => ({ focus: focusBox }) };
vi.stubGlobal(
  "addEventListener",
  (type: string, listener: () => void) => type === "keydown" && listeners.push(listener),
);
vi.stubGlobal("navigator", { userAgent: "Macintosh" });
vi.stubGlobal("location", { hash: "" });
// Test files share their modules, and no other may get those that saw the stubs.
vi.resetModules();
afterAll(() => {
  vi.unstubAllGlobals();
  vi.resetModules();
});

const { installFeatures } = await import("@/state/commands");
const { alone } = await import("@/state/tileLayout");
const { useTiles } = await import("@/state/tiles");
const { listenToKeys } = await import("./keyboard");
const { enterTile } = await import("./tileCommands");
vi.stubGlobal("Element", FakeElement);
vi.stubGlobal("HTMLElement", FakeElement);
vi.stubGlobal("document", { querySelector: (query: string) => (query.startsWith("[data-tile]") ? activeTile : null) });

test("going to an agent in another tile takes the focus there", () => {
  useTiles.setState({ columns: [alone("a"), alone("b")], active: "a" });
  enterTile("a");
  expect(focusBox).not.toHaveBeenCalled();
  enterTile("b");
  expect(useTiles.getState().active).toBe("b");
  expect(focusBox).toHaveBeenCalledOnce();
});

test("on macOS too, Ctrl with a letter stays in a terminal", () => {
  const run = vi.fn();
  installFeatures([{ commands: () => [{ id: "go", label: "Go", group: "Files", keys: ["Ctrl+G", "Mod+G"], run }] }]);
  listenToKeys();
  const press = (modifier: object) => {
    const none = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false, getModifierState: () => false };
    const event = { ...none, ...modifier, key: "g", code: "KeyG", target: new FakeElement() };
    for (const listener of listeners) listener({ ...event, preventDefault: vi.fn(), stopPropagation: vi.fn() });
    return run.mock.calls.length;
  };
  expect([press({ ctrlKey: true }), press({ metaKey: true })]).toEqual([0, 1]);
});
