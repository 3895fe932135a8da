import { BestOfScreen } from "@/features/bestof/BestOfScreen";
import { ConflictScreen } from "@/features/conflicts/ConflictScreen";
import { worksInWorktree } from "@/state/agentFacts";
import { stored, useAgent } from "@/state/agents";
import { api } from "@/state/connection";
import { href, type AgentView } from "@/state/route";
import { closeTile, tiledAgents } from "@/state/tiles";
import { Button } from "@/ui/Button";
import { Empty, Loading } from "@/ui/Empty";
import { useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { memo, useEffect } from "react";
import { AgentPanes } from "./AgentPanes";

interface AgentScreenProps {
  id: string;
  view?: AgentView;
  width: number;
  /** Whether there are other tiles. */
  tiled: boolean;
}

export const AgentScreen = memo(function AgentScreen({ id, view, width, tiled }: AgentScreenProps) {
  const agent = useAgent(id);
  if (!agent) return <UnknownAgent id={id} tiled={tiled} />;
  if (view === "conflicts" && worksInWorktree(agent)) return <ConflictScreen agent={agent} />;
  if (view === "best-of" && agent.candidate) return <BestOfScreen agent={agent} />;
  return <AgentPanes agent={agent} width={width} tiled={tiled} />;
});

/** The ID may be a prefix, or belong to an agent whose first event is still on its way. */
function UnknownAgent({ id, tiled }: { id: string; tiled: boolean }) {
  const { data, error } = useQuery({ queryKey: ["agent", id], queryFn: () => stored(api().agent(id)) });
  useEffect(() => {
    if (!data || data.id === id) return;
    if (tiledAgents().includes(data.id)) closeTile(id);
    location.replace(href({ screen: "agent", id: data.id }));
  }, [data, id]);
  if (!error) return <Loading label="Loading the agent" />;
  const close = tiled && <Button onClick={() => closeTile(id)}>Close this tile</Button>;
  return (
    <Empty icon={SearchX} title="Could not open this agent" action={close}>
      {error.message}
    </Empty>
  );
}
