import { commandGroups, type Command, type KeyHint } from "@/state/commands";

/** Everything that has a key, by group. A group with none is left out. */
export function shortcutGroups(commands: Command[], hints: KeyHint[]): { name: string; shortcuts: KeyHint[] }[] {
  const all = [...commands.flatMap(({ label, group, keys }) => (keys?.length ? { label, group, keys } : [])), ...hints];
  return commandGroups
    .map((name) => ({ name, shortcuts: all.filter(({ group }) => group === name) }))
    .filter(({ shortcuts }) => shortcuts.length > 0);
}
