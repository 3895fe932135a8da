import type { Command } from "@/state/commands";
import type { MenuAction } from "@/ui/Menu";
import { foldText, matchInitials, matchWords, type TextMatch } from "@/ui/matching";
import type { Agent } from "@sdk";
import type { ScreenButton } from "./buttons";

/** A command, an agent or a button, with its texts folded once for all that is typed. */
export type Entry = { id: string; name: string; all: string } & (
  { command: Command } | { agent: Agent } | { button: ScreenButton }
);
export type Ranked = TextMatch & { entry: Entry };

/** The commands that apply, with those of the open agent's menu that have no command of the same name. */
export function commandEntries(commands: Command[], menu: MenuAction[]): Entry[] {
  const usable = commands.filter(({ id, run }) => run && id !== "palette");
  const fromMenu = menu
    .filter(({ label }) => !usable.some((command) => command.label === label))
    .map((action): Command => ({ ...action, id: `menu/${action.label}`, group: "Agent" }));
  return [...usable, ...fromMenu].map((command) => {
    const name = foldText(command.label);
    return { id: `command/${command.id}`, name, all: `${name} ${foldText(command.group)}`, command };
  });
}

/** Those that have no command of the same name. */
export function buttonEntries(buttons: ScreenButton[], commands: Entry[]): Entry[] {
  const bare = (name: string) => name.replace(/…$/, "");
  const taken = new Set(commands.map(({ name }) => bare(name)));
  return buttons.flatMap((button, index) => {
    const name = foldText(button.name);
    return taken.has(bare(name))
      ? []
      : { id: `button/${index}`, name, all: `${name} ${foldText(button.place)}`, button };
  });
}

/** The latest to do anything come first, and archived ones last. */
export function agentEntries(agents: Agent[]): Entry[] {
  return agents
    .map((agent) => ({ agent, time: Date.parse(agent.statusAt) }))
    .sort((a, b) => Number(a.agent.archived) - Number(b.agent.archived) || b.time - a.time)
    .map(({ agent }) => {
      const name = foldText(agent.title);
      const branches = foldText(agent.checkouts.map(({ branch }) => branch).join(" "));
      return { id: `agent/${agent.id}`, name, all: `${name} ${branches} ${agent.id}`, agent };
    });
}

/** Best first. Among matches of one sort a recent choice wins, then the shorter action: "Pause" before "Pause all agents". */
export function rank(entries: Entry[], words: string[], recent: string[]): Ranked[] {
  const ranked: Ranked[] = [];
  for (const entry of entries) {
    const match = matchEntry(entry, words);
    if (!match) continue;
    const place = recent.indexOf(entry.id);
    const bonus = place < 0 ? 0 : 1.5 - place / 100;
    const penalty = "button" in entry ? 2 : "agent" in entry && entry.agent.archived ? 1 : 0;
    ranked.push({ entry, ranges: match.ranges, score: match.score + bonus - penalty });
  }
  const length = ({ entry }: Ranked) => ("agent" in entry ? 0 : entry.name.length);
  return ranked.sort((a, b) => b.score - a.score || length(a) - length(b));
}

function matchEntry(entry: Entry, words: string[]): TextMatch | undefined {
  const [first = "", second] = words;
  if ("agent" in entry && first === entry.agent.id && !second) return { score: 10, ranges: [] };
  // A name may quote a message, and a search for one of its words must not press "Remove".
  if ("button" in entry && !words.some((word) => entry.name.startsWith(word))) return undefined;
  const inName = matchWords(entry.name, words);
  if (inName) return inName;
  const anywhere = matchWords(entry.all, words);
  if (anywhere) {
    return { score: anywhere.score / 2, ranges: anywhere.ranges.filter(({ end }) => end <= entry.name.length) };
  }
  return "command" in entry && !second ? matchInitials(entry.name, first) : undefined;
}
