import { isUnderWay } from "@/state/agentFacts";
import { useAgents } from "@/state/agents";
import { continueAll, pauseAll } from "@/state/pausing";
import { Button } from "@/ui/Button";
import { showFailure } from "@/ui/toasts";
import { useMutation } from "@tanstack/react-query";
import { Pause, Play } from "lucide-react";
import { describeHeld } from "./describe";

/** It shows while there is anything to pause, counting an agent that would resume by itself. */
export function PauseAll() {
  const any = useAgents(({ byId }) =>
    [...byId.values()].some(({ agent }) => isUnderWay(agent) || agent.pause?.resumeAt),
  );
  const pause = useMutation({ mutationFn: pauseAll, onError: (error) => showFailure("Could not pause", error) });
  if (!any && !pause.isPending) return null;
  return (
    <Button
      small
      look="quiet"
      icon={Pause}
      title="Pause all: ends every running turn. Conversations, files and queues are kept."
      busy={pause.isPending}
      onClick={() => pause.mutate()}
    >
      <span className="@max-[270px]:sr-only">{pause.isPending ? "Pausing…" : "Pause all"}</span>
    </Button>
  );
}

export function ContinueAll() {
  const held = useAgents(({ byId }) => describeHeld(Array.from(byId.values(), ({ agent }) => agent)));
  const resume = useMutation({ mutationFn: continueAll, onError: (error) => showFailure("Could not continue", error) });
  if (!held) return null;
  return (
    <section
      aria-label="Held agents"
      className="mx-2 mt-2 flex flex-none items-center gap-2 rounded-md border bg-raised py-1.5 pr-1.5 pl-2.5"
    >
      <p className="min-w-0 flex-1 text-small text-soft">{held}</p>
      <Button small icon={Play} busy={resume.isPending} onClick={() => resume.mutate()}>
        Continue all
      </Button>
    </section>
  );
}
