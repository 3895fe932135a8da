import { useAgents } from "@/state/agents";
import { useApprovalGroups } from "@/state/queries";
import type { Approval, ApprovalRef, Item, Tool } from "@sdk";
import { ShieldCheck, ShieldOff, ShieldX } from "lucide-react";
import { ApprovalAnswers } from "./ApprovalAnswers";
import { askingAgents, describeOthers, identicalRequests } from "./approvalFacts";
import { ApprovalRequest } from "./ApprovalRequest";
import { Fold } from "./Fold";
import { approvalQuestion, summariseTool } from "./toolSummary";
import { WaitingCard } from "./WaitingCard";

const answers = {
  approved: { label: "Approved", icon: ShieldCheck },
  denied: { label: "Denied", icon: ShieldX },
  cancelled: { label: "Not answered", icon: ShieldOff },
};

export function ApprovalCard({ agentId, item: { number, approval, tool } }: { agentId: string; item: Item }) {
  if (!approval || !tool) return null;
  if (approval.decision === "open") {
    return <OpenApproval own={{ agent: agentId, item: number }} tool={tool} approval={approval} />;
  }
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
      <ApprovalRequest tool={tool} approval={approval} />
    </Fold>
  );
}

function OpenApproval({ own, tool, approval }: { own: ApprovalRef; tool: Tool; approval: Approval }) {
  const requests = identicalRequests(useApprovalGroups().data, own);
  const others = askingAgents(requests).filter((id) => id !== own.agent);
  const note = useAgents(({ byId }) => describeOthers(others.map((id) => byId.get(id)?.agent.title ?? id)));
  return (
    <WaitingCard label="Approval" title={approvalQuestion(tool)}>
      <ApprovalRequest tool={tool} approval={approval} />
      <ApprovalAnswers
        byKey
        requests={[own]}
        always={approval.always}
        identical={requests.length > 1 ? { requests, note } : undefined}
      />
    </WaitingCard>
  );
}
