import { hasFailed, verdictOf } from "@/state/checks";
import type { Feature } from "@/state/commands";
import { showPanel } from "@/state/panels";
import { toastOnFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { ListChecks, Square, Wrench } from "lucide-react";
import { canRunChecks, fixChecks, runChecks, stopChecks } from "./actions";
import { FailedBanner } from "./FailedBanner";

function actionsOf(agent: Agent | undefined) {
  const pending = verdictOf(agent?.checks) === "pending";
  const doing = (applies: (agent: Agent) => unknown, failure: string, act: (agent: Agent) => Promise<unknown>) =>
    agent && applies(agent) ? () => toastOnFailure(failure, act(agent)) : undefined;
  return {
    run: doing(
      (agent) => canRunChecks(agent) && !pending,
      "Could not run the checks",
      (agent) => {
        showPanel(agent.id, "checks", { action: "focus" });
        return runChecks(agent);
      },
    ),
    stop: doing(() => pending, "Could not stop the checks", stopChecks),
    fix: doing((agent) => canRunChecks(agent) && agent.checks?.some(hasFailed), "Could not send the output", fixChecks),
  };
}

export const checksFeature: Feature = {
  commands: (agent) => {
    const { run, stop, fix } = actionsOf(agent);
    const group = "Parallel work";
    return [
      { id: "run-checks", label: "Run the checks", group, icon: ListChecks, run },
      { id: "stop-checks", label: "Stop the checks", group, icon: Square, run: stop },
      { id: "fix-checks", label: "Fix the failed checks with the agent", group, icon: Wrench, run: fix },
    ];
  },
  agentActions: (agent) => {
    const { run, stop } = actionsOf(agent);
    if (stop) return [{ label: "Stop checks", icon: Square, run: stop }];
    return run && agent.checks && !agent.archived ? [{ label: "Run checks", icon: ListChecks, run }] : [];
  },
  Banner: FailedBanner,
};
