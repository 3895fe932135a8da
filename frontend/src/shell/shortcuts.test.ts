import { shortcutGroups } from "@/features/palette/shortcuts";
import { anAgent } from "@/state/samples";
import { afterAll, expect, test, vi } from "vitest";

// As much of the desktop window as the features touch while they list their commands.
vi.stubGlobal("addEventListener", () => undefined);
vi.stubGlobal("navigator", { userAgent: "Linux" });
vi.stubGlobal("location", { hash: "" });
vi.stubGlobal("window", { go: { main: { Shell: {} } } });
// Test files share their modules, and no other may get those that saw the stubs.
vi.resetModules();
afterAll(() => {
  vi.unstubAllGlobals();
  vi.resetModules();
});

const { features } = await import("./features");
const commandsFor = (agent?: ReturnType<typeof anAgent>) => features.flatMap(({ commands }) => commands?.(agent) ?? []);
const repeated = (values: string[]) => values.filter((value, place) => values.indexOf(value) !== place);

test.each([undefined, anAgent()])("no two commands share an ID or a key (%#)", (agent) => {
  const commands = commandsFor(agent);
  // Mod is Ctrl on most computers, and the order of modifiers means nothing.
  const spelt = (keys: string) => keys.toLowerCase().replace("mod", "ctrl").split("+").sort().join("+");
  expect(repeated(commands.map(({ id }) => id))).toEqual([]);
  expect(repeated(commands.flatMap(({ keys = [] }) => keys.map(spelt)))).toEqual([]);
});

const introduction = `# Shortcuts

Mod is Ctrl, or Cmd on macOS. Mod+/ shows this list in the window, and the [palette](search.md#the-palette) also has the actions with no key.

A key with no modifier works while you are not typing. No shortcut works in a dialog. A terminal keeps Ctrl with a letter for its program,
and a browser keeps Mod+N for itself.

<!-- Written from the commands. To update it, run in frontend: npx vitest run src/shell/shortcuts -u -->
`;

test("docs/shortcuts.md lists every key", async () => {
  const cell = (keys: string) => (keys.includes("`") ? `\`\` ${keys} \`\`` : `\`${keys}\``);
  const hints = features.flatMap(({ hints }) => hints ?? []);
  const sections = shortcutGroups(commandsFor(), hints).map(({ name, shortcuts }) => {
    const rows = shortcuts.map(({ label, keys }) => `| ${label} | ${keys.map(cell).join(", ")} |\n`);
    return `\n## ${name}\n\n| Action | Keys |\n|---|---|\n${rows.join("")}`;
  });
  await expect(introduction + sections.join("")).toMatchFileSnapshot("../../../docs/shortcuts.md");
});
