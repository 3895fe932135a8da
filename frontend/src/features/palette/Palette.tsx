import { commandGroups } from "@/state/commands";
import { ListDialog, type Choice, type ChoiceGroup } from "@/ui/ListDialog";
import { foldText, matchWords, wordsOf } from "@/ui/matching";
import { TextSearch } from "lucide-react";
import { useMemo, useState } from "react";
import { entryChoice, matchChoice } from "./choices";
import { Legend } from "./Legend";
import { readOffer, type Offer } from "./offer";
import { close, open, paletteKeys } from "./opened";
import { rank, type Entry } from "./ranking";
import { useMatches } from "./useMatches";

const shown = { recent: 5, latestAgents: 4, agents: 20, matches: 5 };

/** Every command, button on screen and agent, and the history. After ">" it lists only the first two. */
export function Palette() {
  const [offer] = useState(readOffer);
  const [typed, setTyped] = useState("");
  const onlyCommands = typed.startsWith(">");
  const text = (onlyCommands ? typed.slice(1) : typed).trim();
  const groups = useMemo(() => {
    const offered = onlyCommands ? { ...offer, agents: [] } : offer;
    return text ? matching(offered, wordsOf(text)) : everything(offered);
  }, [offer, text, onlyCommands]);

  const searched = onlyCommands ? "" : text;
  const { matches, loading, error, more } = useMatches(searched, 20);
  // Titles are listed as agents, but for those that only the daemon's wider rules find, such as "lodz" in "Łódź".
  const items = matches.filter(({ item, title }) => item ?? !matchWords(foldText(title), wordsOf(text)));
  const history = items.slice(0, shown.matches).map((match) => matchChoice(match, loading));
  if (more || items.length > shown.matches) history.push(searchAll(searched));
  return (
    <ListDialog
      title="Palette"
      placeholder="Run a command, go to an agent, or search the history"
      typed={typed}
      onTyped={setTyped}
      groups={[...groups, { heading: "History", choices: history }]}
      loading={loading}
      error={error}
      empty={onlyCommands ? "No command that applies here has that name." : "No command, agent or message matches."}
      footer={<Legend keys={{ Enter: "Choose", "Mod+Enter": "Open beside", ">": "Only commands" }} />}
      toggleKeys={paletteKeys}
      onClose={close}
    />
  );
}

function everything({ commands, buttons, agents, recent, here }: Offer): ChoiceGroup[] {
  const others = agents.filter(({ id }) => id !== here);
  const entries = [...commands, ...others];
  const first = recent.flatMap((id) => entries.find((entry) => entry.id === id) ?? []).slice(0, shown.recent);
  const rest = (entries: Entry[]) => entries.filter((entry) => !first.includes(entry));
  const group = (heading: string, entries: Entry[]) => ({
    heading,
    choices: entries.map((entry) => entryChoice({ entry, ranges: [], score: 0 }, heading === "Recent")),
  });
  const inGroup = (name: string) => commands.filter((entry) => "command" in entry && entry.command.group === name);
  const unarchived = others.filter((entry) => "agent" in entry && !entry.agent.archived);
  return [
    group("Recent", first),
    group("Agents", rest(unarchived).slice(0, shown.latestAgents)),
    ...commandGroups.map((name) => group(name === "Agent" ? "This agent" : name, rest(inGroup(name)))),
    group("On screen", buttons),
  ];
}

/** The group with the best match leads. */
function matching({ commands, buttons, agents, recent }: Offer, words: string[]): ChoiceGroup[] {
  return [
    { heading: "Commands", ranked: rank(commands, words, recent) },
    { heading: "Agents", ranked: rank(agents, words, recent).slice(0, shown.agents) },
    { heading: "On screen", ranked: rank(buttons, words, []) },
  ]
    .sort((a, b) => (b.ranked[0]?.score ?? 0) - (a.ranked[0]?.score ?? 0))
    .map(({ heading, ranked }) => ({ heading, choices: ranked.map((each) => entryChoice(each, true)) }));
}

function searchAll(typed: string): Choice {
  const content = (
    <>
      <TextSearch className="text-soft" />
      <span className="flex-1">Show all matches</span>
    </>
  );
  return { id: "all-matches", content, run: () => open({ view: "search", typed }) };
}
