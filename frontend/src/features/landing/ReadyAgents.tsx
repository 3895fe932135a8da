import { landAgents } from "@/state/landing";
import { Button } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { Section } from "@/ui/Page";
import type { Agent } from "@sdk";
import { PlaneLanding } from "lucide-react";
import { useState } from "react";
import { AgentLine } from "./AgentLine";

/** They land in the order in which they are ticked. */
export function ReadyAgents({ agents }: { agents: Agent[] }) {
  const [ticked, setTicked] = useState<string[]>([]);
  const chosen = ticked.flatMap((id) => agents.filter((agent) => agent.id === id));
  const tick = (id: string, on: boolean) => setTicked([...ticked.filter((other) => other !== id), ...(on ? [id] : [])]);
  const open = () => {
    landAgents(chosen.length > 0 ? chosen : agents);
    setTicked([]);
  };
  const all = agents.length > 1 ? "Land all…" : "Land…";
  return (
    <Section
      title="Ready to land"
      action={
        <Button small look={chosen.length > 0 ? "primary" : "plain"} icon={PlaneLanding} onClick={open}>
          {chosen.length > 0 ? `Land ${chosen.length}…` : all}
        </Button>
      }
    >
      <ul className="divide-y card">
        {agents.map((agent) => (
          <li key={agent.id}>
            <label className="flex cursor-pointer items-center gap-1.5 py-2.5 pr-3.5 pl-[9px] select-none">
              <Checkbox label={agent.title} checked={ticked.includes(agent.id)} onChange={(on) => tick(agent.id, on)} />
              <AgentLine agent={agent} among={agents} />
            </label>
          </li>
        ))}
      </ul>
    </Section>
  );
}
