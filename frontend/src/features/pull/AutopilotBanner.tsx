import { openAutopilot, stopAutopilot } from "@/state/autopilot";
import { focusComposer, setDraft, useDraft } from "@/state/drafts";
import { ForgeProblem } from "@/state/ForgeProblem";
import { showPanel } from "@/state/panels";
import { useSettings } from "@/state/queries";
import { Banner } from "@/ui/Banner";
import { Button } from "@/ui/Button";
import { Message } from "@/ui/Message";
import { ApiError, type Agent, type Autopilot } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { GitMerge, Navigation, NavigationOff } from "lucide-react";
import { describeAutopilot } from "./autopilotFacts";

export function AutopilotBanner({ agent }: { agent: Agent }) {
  const { autopilot, settled } = agent;
  const dismissKey = `${agent.id}.autopilot-dismissed`;
  const dismissed = useDraft(dismissKey);
  // One that the user stopped, or that ended with a merge, has nothing left to say.
  if (
    !autopilot ||
    (autopilot.state === "stopped" && (!autopilot.error || settled || dismissed === autopilot.startedAt))
  )
    return null;
  return <State agent={agent} autopilot={autopilot} onDismiss={() => setDraft(dismissKey, autopilot.startedAt)} />;
}

function State({ agent, autopilot, onDismiss }: { agent: Agent; autopilot: Autopilot; onDismiss: () => void }) {
  const { state, detail, error } = autopilot;
  const { title, progress } = describeAutopilot(autopilot, useSettings().data?.unpriced);
  const stop = useMutation({ mutationFn: () => stopAutopilot(agent), onSuccess: focusComposer });
  const stopped = state === "stopped";
  const dismiss = () => {
    focusComposer();
    onDismiss();
  };
  const actions = stopped ? (
    <>
      <Button onClick={dismiss}>Dismiss</Button>
      <Button icon={Navigation} onClick={() => void openAutopilot(agent)}>
        Start again…
      </Button>
    </>
  ) : (
    <>
      <Button busy={stop.isPending} onClick={() => stop.mutate()}>
        Stop autopilot
      </Button>
      {state === "ready" && (
        <Button icon={GitMerge} onClick={() => showPanel(agent.id, "pull", { action: "merge" })}>
          Go to merge
        </Button>
      )}
    </>
  );
  // A limit is all said by the detail. A fault has a remedy, and perhaps git's output.
  const fault = error && !(stopped && ["over_budget", "refused"].includes(error.code)) ? error : undefined;
  return (
    <Banner
      label="Autopilot"
      icon={stopped ? NavigationOff : Navigation}
      title={title}
      calm={!error}
      actions={actions}
      error={stop.error}
    >
      <div>
        {!(fault && (stopped || detail.includes(fault.message))) && (
          <p>
            <Message text={detail} />
          </p>
        )}
        <p className="text-small text-faint tabular-nums">{progress}</p>
      </div>
      {fault && <ForgeProblem standing agent={agent} error={new ApiError(fault)} />}
    </Banner>
  );
}
