import { useAgent } from "@/state/agents";
import { api } from "@/state/connection";
import { Badge } from "@/ui/labels";
import { ListDialog } from "@/ui/ListDialog";
import { foldText, matchWords, wordsOf } from "@/ui/matching";
import type { Agent } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { RewindDialog } from "./RewindDialog";

const useRewinding = create<{ agentId?: string; turn?: number }>(() => ({}));
const close = () => useRewinding.setState({}, true);

export function chooseTurn(agentId: string): void {
  useRewinding.setState({ agentId }, true);
}

/** Asks which turn to rewind to, and then shows its preview. */
export function RewindPicker() {
  const { agentId, turn } = useRewinding();
  const agent = useAgent(agentId);
  if (!agent) return null;
  return turn === undefined ? <Turns agent={agent} /> : <RewindDialog agent={agent} turn={turn} onClose={close} />;
}

function Turns({ agent: { id, turns, rewoundTurns } }: { agent: Agent }) {
  const [typed, setTyped] = useState("");
  const { data, error, isPending } = useQuery({
    queryKey: ["turns-to-rewind", id, turns],
    queryFn: async () => [...(await api().turnPrompts(id)).prompts.toReversed(), { turn: 0, preview: "" }],
    gcTime: 0,
  });
  const choices = (data ?? []).flatMap(({ turn, preview }) => {
    const label = turn > 0 ? `After turn ${turn}` : "Before the first turn";
    if (!matchWords(foldText(`${label} ${preview}`), wordsOf(typed))) return [];
    const content = (
      <>
        <span className="flex-none">{label}</span>
        <span className="min-w-0 flex-1 truncate text-faint">
          <bdi>{preview}</bdi>
        </span>
        {rewoundTurns?.includes(turn) && <Badge>Rewound</Badge>}
      </>
    );
    return { id: String(turn), content, run: () => useRewinding.setState({ agentId: id, turn }) };
  });
  return (
    <ListDialog
      title="Rewind"
      placeholder="Rewind to…"
      icon={Undo2}
      typed={typed}
      onTyped={setTyped}
      groups={[{ choices }]}
      loading={isPending}
      error={error}
      empty="No turn matches."
      footer="A preview comes first."
      onClose={close}
    />
  );
}
