import { isUnderWay } from "@/state/agentFacts";
import { CheckLog } from "@/state/CheckLog";
import { checkOutcome, checkStatus, hasFailed } from "@/state/checks";
import { api } from "@/state/connection";
import { showPanel } from "@/state/panels";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { StatusIcon } from "@/ui/StatusIcon";
import { showFailure } from "@/ui/toasts";
import type { Agent, Check } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { needsChecking } from "./facts";

const cellLink = "text-small whitespace-nowrap text-soft hover:text-ink hover:underline";

export function CheckCell({ agent, check, name }: { agent: Agent; check: Check | undefined; name: string }) {
  const [showingLog, setShowingLog] = useState(false);
  if (!check) return <UncheckedCell agent={agent} />;
  const close = () => setShowingLog(false);
  return (
    <div className="flex gap-2">
      <StatusIcon status={checkStatus(check)} muted={check.stale} className="mt-[3px]" />
      <div className="flex min-w-0 flex-wrap items-baseline gap-x-2">
        <span title={check.note}>{checkOutcome(check)}</span>
        {hasFailed(check) && (
          <button type="button" className={cellLink} onClick={() => setShowingLog(true)}>
            Show log
          </button>
        )}
        {check.state === "unapproved" && (
          <button type="button" className={cellLink} onClick={() => showPanel(agent.id, "checks")}>
            Read it
          </button>
        )}
        {(check.stale === true || check.state === "stopped") && <RunLink agent={agent} />}
      </div>
      {showingLog && (
        <Dialog
          wide
          title={`${check.name}: ${name}`}
          description={
            <>
              <code>{check.command}</code> · {checkOutcome(check)}
            </>
          }
          onClose={close}
          actions={<Button onClick={close}>Done</Button>}
        >
          <CheckLog agentId={agent.id} check={check} />
        </Dialog>
      )}
    </div>
  );
}

export function UncheckedCell({ agent }: { agent: Agent }) {
  return (
    <div className="flex flex-wrap items-baseline gap-x-2">
      <span className="text-faint">{isUnderWay(agent) ? "When it finishes" : "Not run"}</span>
      <RunLink agent={agent} />
    </div>
  );
}

function RunLink({ agent }: { agent: Agent }) {
  const run = useMutation({
    mutationFn: () => api().runChecks(agent.id),
    // With none to run, the Checks tab suggests some.
    onSuccess: ({ checks }) => checks.length === 0 && showPanel(agent.id, "checks"),
    onError: (thrown) => showFailure("Could not run the checks", thrown),
  });
  if (!needsChecking(agent)) return null;
  return (
    <button type="button" className={cellLink} onClick={() => run.isPending || run.mutate()}>
      Run checks
    </button>
  );
}
