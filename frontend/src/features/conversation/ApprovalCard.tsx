import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { Button } from "@/ui/Button";
import { Output } from "@/ui/Output";
import { Problem } from "@/ui/Problem";
import type { Item } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Hand, ShieldCheck, ShieldOff, ShieldX } from "lucide-react";
import type { MouseEvent } from "react";
import { Fold } from "./Fold";
import { ToolRequest } from "./ToolDetails";
import { approvalQuestion, summariseTool } from "./toolSummary";

const answers = {
  approved: { label: "Approved", icon: ShieldCheck },
  denied: { label: "Denied", icon: ShieldX },
  cancelled: { label: "Not answered", icon: ShieldOff },
};

export function ApprovalCard({ agentId, item: { number, approval, tool } }: { agentId: string; item: Item }) {
  const answer = useMutation({
    mutationFn: (decision: "approved" | "denied") => stored(api().answerApproval(agentId, number, decision)),
  });
  if (!approval || !tool) return null;
  const reason = approval.reason && <p className="text-small text-soft wrap-anywhere">{approval.reason}</p>;

  if (approval.decision !== "open") {
    const { label, icon } = answers[approval.decision];
    const { verb, subject } = summariseTool({ ...tool, status: "unknown" });
    const summary = (
      <>
        <span className={subject ? "flex-none" : "truncate"}>
          {label} · {verb}
        </span>
        {subject && <code className="truncate text-small">{subject.slice(0, 300)}</code>}
      </>
    );
    return (
      <Fold id={`${agentId}/${number}`} icon={icon} summary={summary}>
        {reason}
        <ToolRequest tool={tool} />
      </Fold>
    );
  }

  const answering = answer.isPending || answer.isSuccess;
  // The next request appears in the same place, where the second half of a double click would answer it unread.
  const decide = (decision: "approved" | "denied", { detail }: MouseEvent) => detail <= 1 && answer.mutate(decision);
  return (
    <section aria-label="Approval" className="my-2 space-y-2.5 card border-needs-you/50 p-3">
      <h2 className="flex items-center gap-2 font-semibold">
        <Hand className="text-needs-you" />
        {approvalQuestion(tool)}
      </h2>
      <ToolRequest tool={tool} />
      {tool.output && <Output label="Details" text={tool.output} />}
      <Problem error={answer.error} />
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1">{reason}</div>
        <Button disabled={answering} onClick={(event) => decide("denied", event)}>
          Deny
        </Button>
        <Button look="primary" disabled={answering} onClick={(event) => decide("approved", event)}>
          Approve
        </Button>
      </div>
    </section>
  );
}
