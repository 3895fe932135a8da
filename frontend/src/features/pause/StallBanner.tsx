import { api } from "@/state/connection";
import { askOnTheSide } from "@/state/sideQuestions";
import { Banner } from "@/ui/Banner";
import { Button } from "@/ui/Button";
import { formatWhen } from "@/ui/format";
import type { Agent, Stall } from "@sdk";
import { Hourglass, Repeat } from "lucide-react";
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
      icon={silent ? Hourglass : Repeat}
      title={silent ? `This agent went quiet ${formatWhen(stall.since)}` : "This agent is repeating itself"}
      error={error}
      actions={
        <>
          <Button
            look="quiet"
            title={`Asks on the side: ${stallQuestion}`}
            onClick={() => askOnTheSide(id, stallQuestion)}
          >
            Ask why
          </Button>
          <Button busy={busy} onClick={() => take(() => api().stopAgent(id))}>
            Stop it
          </Button>
          <Button title={`Sends: ${text}`} busy={busy} onClick={() => take(nudge)}>
            {stopFirst ? "Interrupt and nudge" : "Nudge"}
          </Button>
        </>
      }
    >
      <p>{stall.detail}</p>
    </Banner>
  );
}
