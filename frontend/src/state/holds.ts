import { formatWhen } from "@/ui/format";
import type { Agent, Pause } from "@sdk";
import { CirclePause, Clock, Hourglass, Repeat, type LucideIcon } from "lucide-react";
import { isBusy, needsYou } from "./agentFacts";

/** Why an agent is not getting on, for its row and its header. */
export interface Hold {
  label: string;
  detail?: string;
  Icon: LucideIcon;
  urgent: boolean;
}

const reasons: Record<Pause["reason"], string | undefined> = {
  user: undefined,
  budget: "Budget used up",
  daily_budget: "Daily budget used up",
  usage_limit: "Usage limit",
  outage: "Provider outage",
};

export function holdOf(agent: Agent): Hold | undefined {
  const { pause, stall, discarded } = agent;
  if (discarded) return undefined;
  const urgent = needsYou(agent);
  if (pause) {
    const detail = pause.budgetOf ? "Shared budget used up" : reasons[pause.reason];
    if (pause.resumeAt) return { label: `Resumes ${formatWhen(pause.resumeAt)}`, detail, Icon: Clock, urgent };
    return { label: "Paused", detail, Icon: CirclePause, urgent };
  }
  if (!stall || !isBusy(agent)) return undefined;
  return { label: "Stalled", detail: stall.detail, Icon: stall.kind === "silent" ? Hourglass : Repeat, urgent };
}
