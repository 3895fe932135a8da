import { api } from "@/state/connection";
import { Banner } from "@/ui/Banner";
import { Button } from "@/ui/Button";
import type { Agent } from "@sdk";
import { CirclePause, Play } from "lucide-react";
import { BudgetPause } from "./BudgetPause";
import { ProviderPause } from "./ProviderPause";
import { useStep } from "./useStep";

/** Why an agent is held between turns, and how it can go on. */
export function PauseBanner({ agent, onSwitch }: { agent: Agent; onSwitch: () => void }) {
  if (agent.pause?.resumeAt) return <ProviderPause agent={agent} pause={agent.pause} onSwitch={onSwitch} />;
  switch (agent.pause?.reason) {
    case "user":
      return <UserPause agent={agent} />;
    case "budget":
    case "daily_budget":
      return <BudgetPause key={agent.pause.reason} agent={agent} daily={agent.pause.reason === "daily_budget"} />;
    case "usage_limit":
    case "outage":
      return <ProviderPause agent={agent} pause={agent.pause} onSwitch={onSwitch} />;
    case undefined:
      return null;
  }
}

function UserPause({ agent }: { agent: Agent }) {
  const { take, busy, error } = useStep();
  return (
    <Banner
      calm
      label="Paused"
      icon={CirclePause}
      title="You paused this agent"
      error={error}
      actions={
        <Button look="primary" icon={Play} busy={busy} onClick={() => take(() => api().continueAgent(agent.id))}>
          Continue
        </Button>
      }
    >
      <p>
        Its conversation, files and queue are kept.
        {agent.outstanding && " The work under it is paused too, and continues with it."}
      </p>
    </Banner>
  );
}
