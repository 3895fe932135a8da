import { navigate } from "@/state/route";
import { Banner } from "@/ui/Banner";
import { Button } from "@/ui/Button";
import type { Agent, LandingSummary } from "@sdk";
import { PlaneLanding, Undo2 } from "lucide-react";
import { useLanding } from "./landings";
import { Outcome } from "./Outcome";
import { useWaysOn } from "./useWaysOn";

const explanations: Partial<Record<LandingSummary["state"], string>> = {
  queued: "Its turn comes after the agents ahead of it. A message that you send now keeps it from landing.",
  checking: "The base branch moves only if all goes well in a scratch worktree.",
};

export function LandingBanner({ agent }: { agent: Agent }) {
  return agent.landing ? <Standing key={agent.landing.id} agent={agent} mark={agent.landing} /> : null;
}

function Standing({ agent, mark }: { agent: Agent; mark: LandingSummary }) {
  const { data: landing, error: unread } = useLanding(mark.id);
  const { cancel, dismiss, undo, again, busy, error } = useWaysOn(landing, agent);
  const landed = landing?.operation
    ? "Its worktree is as it was, so you can carry on here. Landing again brings only what is new."
    : "The base branch already has all of its work.";
  const explanation = landing?.state === "landed" ? landed : explanations[mark.state];
  return (
    <Banner
      label="Landing"
      icon={PlaneLanding}
      title={mark.detail}
      calm={mark.state !== "sent_back" && mark.state !== "refused"}
      error={error ?? unread}
      actions={
        <>
          {dismiss && (
            <Button look="quiet" busy={busy} onClick={dismiss}>
              Dismiss
            </Button>
          )}
          {cancel && (
            <>
              <Button look="quiet" onClick={() => navigate({ screen: "landing" })}>
                Show the queue
              </Button>
              <Button busy={busy} onClick={cancel}>
                Cancel
              </Button>
            </>
          )}
          {undo && (
            <Button icon={Undo2} busy={busy} onClick={undo}>
              Undo
            </Button>
          )}
          {again && <Button onClick={again}>Land again…</Button>}
        </>
      }
    >
      {explanation && <p>{explanation}</p>}
      {landing && <Outcome landing={landing} />}
    </Banner>
  );
}
