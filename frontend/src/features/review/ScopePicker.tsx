import { api } from "@/state/connection";
import { Picker, type Choice } from "@/ui/Picker";
import type { Agent, Scope } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { setScope, type View } from "./view";

const scopes: Choice<Scope>[] = [
  { value: "all", label: "All changes", detail: "Since the agent started, committed or not." },
  { value: "uncommitted", label: "Uncommitted", detail: "What a commit would include." },
  { value: "turn", label: "Latest turn", detail: "Since your last message." },
];

/** About a line of the list, which has a row for every turn. */
function firstWords(prompt: string): string {
  return prompt.replace(/\s+/g, " ").replace(/^(.{52}).{2,}$/u, "$1…");
}

export function ScopePicker({ agent, view }: { agent: Agent; view: View }) {
  const [opened, setOpened] = useState(0);
  const { data: prompts } = useQuery({
    queryKey: ["turn-prompts", agent.id, opened],
    queryFn: async () =>
      new Map((await api().turnPrompts(agent.id)).prompts.map(({ turn, preview }) => [turn, firstWords(preview)])),
    enabled: opened > 0,
  });
  const turns = Array.from({ length: agent.turns }, (_, index): Choice<string> => {
    const turn = agent.turns - index;
    const label = `Turn ${turn}${agent.rewoundTurns?.includes(turn) ? ", rewound" : ""}`;
    return { value: String(turn), label, detail: prompts?.get(turn) };
  });
  const choose = (value: string) => {
    const scope = scopes.find((each) => each.value === value)?.value;
    setScope(agent.id, scope ?? "turn", scope ? undefined : Number(value));
  };
  return (
    <Picker
      name="Scope"
      value={view.turn ? String(view.turn) : view.scope}
      choices={[...scopes, ...turns]}
      onChange={choose}
      onOpen={() => setOpened(agent.turns)}
    />
  );
}
