import { stopAutopilot } from "@/state/autopilot";
import { ForgeProblem } from "@/state/ForgeProblem";
import { isOnAutopilot } from "@/state/pullFacts";
import { Button } from "@/ui/Button";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { toastOnFailure } from "@/ui/toasts";
import type { Agent, Publication, PullRequestPolicy } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Navigation } from "lucide-react";
import { describeAutopilot } from "./autopilotFacts";
import { Part } from "./Part";
import { changePolicy } from "./policy";

/** What is done for the agent without a click. */
export function Unattended({ agent, publication }: { agent: Agent; publication: Publication }) {
  const save = useMutation({ mutationFn: (change: PullRequestPolicy) => changePolicy(agent, change) });
  const policy = { ...agent.pullRequestPolicy, ...(save.isPending ? save.variables : {}) };
  const { whenFinished = false, tool = false, draft = false } = policy;
  const change = (to: PullRequestPolicy) => save.mutate({ ...policy, ...to });
  return (
    <Part title="Without you" note={agent.remote && `On ${agent.host}, also while this machine is off`}>
      <div className="divide-y card">
        {agent.autopilot && isOnAutopilot(agent) && (
          <div className="flex items-center gap-2 py-2 pr-2 pl-3">
            <Navigation className="text-working" />
            <p className="min-w-0 flex-1 truncate">{describeAutopilot(agent.autopilot).title}</p>
            <Button small onClick={() => toastOnFailure("Could not stop autopilot", stopAutopilot(agent))}>
              Turn off
            </Button>
          </div>
        )}
        <div className="space-y-2.5 p-3">
          <LabelledCheckbox
            label="Open a PR when finished"
            detail="Each time that it finishes with changes, they are committed and pushed."
            checked={whenFinished}
            onChange={(whenFinished) => change({ whenFinished })}
          />
          {!agent.terminal && (
            <LabelledCheckbox
              label="Let the agent open a PR itself"
              detail="It gets a tool that pushes and opens one. It cannot merge."
              checked={tool}
              onChange={(tool) => change({ tool })}
            />
          )}
          {(whenFinished || tool) && (
            <LabelledCheckbox label="Open those as drafts" checked={draft} onChange={(draft) => change({ draft })} />
          )}
          <ForgeProblem
            agent={agent}
            publication={publication}
            error={save.error}
            onRetry={() => save.variables && save.mutate(save.variables)}
          />
        </div>
      </div>
    </Part>
  );
}
