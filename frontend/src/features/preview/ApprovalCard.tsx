import { Button, onSingleClick } from "@/ui/Button";
import { shortenPath } from "@/ui/roots";
import type { Agent, RunScript } from "@sdk";
import { Hand } from "lucide-react";

interface ApprovalCardProps {
  agent: Agent;
  script: RunScript;
  busy: boolean;
  onApprove: () => void;
}

export function ApprovalCard({ agent, script: { name, command, source, run }, busy, onApprove }: ApprovalCardProps) {
  const before = run && run.command !== command ? run.command : undefined;
  return (
    <section aria-label="Approve the script" className="space-y-2.5 card border-needs-you/50 p-3">
      <h2 className="flex gap-2 font-semibold">
        <Hand className="mt-[3px] text-needs-you" />
        <span className="min-w-0 wrap-anywhere">
          <bdi>{name}</bdi> {before ? "has changed since it last ran" : "needs your approval"}
        </span>
      </h2>
      <p className="text-small text-soft wrap-anywhere">
        From <code>{shortenPath(source, agent.checkouts)}</code>
      </p>
      <pre role="group" aria-label="Command" className="command-box">
        {command}
      </pre>
      {before && (
        <>
          <p className="text-small text-soft">It was</p>
          <pre role="group" aria-label="Earlier command" className="command-box text-soft">
            {before}
          </pre>
        </>
      )}
      <p className="text-small text-soft">
        It runs this checkout’s code, as the agent left it, with all your rights. You are asked again if the command
        changes.
      </p>
      <Button data-approve look="primary" busy={busy} onClick={onSingleClick(onApprove)}>
        Approve and run
      </Button>
    </section>
  );
}
