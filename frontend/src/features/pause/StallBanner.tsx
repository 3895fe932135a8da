import { api } from "@/state/connection";
import { askOnTheSide } from "@/state/sideQuestions";
import { Button } from "@/ui/Button";
import type { Agent, Stall } from "@sdk";
import { Repeat, TimerOff } from "lucide-react";
import { Banner } from "./Banner";
import { nudgeFor, stallQuestion } from "./nudge";
import { useStep } from "./useStep";

export function StallBanner({ agent, stall }: { agent: Agent; stall: Stall }) {
  const { id } = agent;
  const { take, busy, error } = useStep();
  const { text, stopFirst } = nudgeFor(agent, stall);
  const nudge = async () => {
    if (stopFirst) await api().stopAgent(id);
    return api().sendMessage(id, text, { steer: true });
  };
  const silent = stall.kind === "silent";
  return (
    <Banner
      label="Stalled"
      icon={silent ? TimerOff : Repeat}
      title={silent ? "This agent has gone quiet" : "This agent is repeating itself"}
      error={error}
      actions={
        <>
          <Button look="quiet" onClick={() => askOnTheSide(id, stallQuestion)}>
            Ask what it is doing
          </Button>
          <Button busy={busy} onClick={() => take(() => api().stopAgent(id))}>
            Stop the turn
          </Button>
          <Button look="primary" title={`Sends: ${text}`} busy={busy} onClick={() => take(nudge)}>
            {stopFirst ? "Interrupt and nudge" : "Nudge"}
          </Button>
        </>
      }
    >
      <p>{stall.detail}</p>
    </Banner>
  );
}
