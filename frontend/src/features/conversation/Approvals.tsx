import { asksInConversation } from "@/state/agentFacts";
import { useAgent, useAgentsWhere } from "@/state/agents";
import { useApprovalGroups } from "@/state/queries";
import { href } from "@/state/route";
import { useWorkspace } from "@/state/workspaces";
import { Empty, Loading } from "@/ui/Empty";
import { Page, Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import type { Agent, ApprovalGroup } from "@sdk";
import { ChevronRight, Hand, ShieldCheck } from "lucide-react";
import { ApprovalAnswers } from "./ApprovalAnswers";
import { askingAgents } from "./approvalFacts";
import { ApprovalRequest } from "./ApprovalRequest";
import { approvalQuestion } from "./toolSummary";
import { WaitingCard } from "./WaitingCard";

/** Every agent's open approvals, oldest first, with identical requests on one card. */
export function Approvals() {
  const { data: groups, error, isPending } = useApprovalGroups();
  const asking = useAgentsWhere(asksInConversation);
  return (
    <Page title="Approvals">
      <Problem error={error} />
      {isPending && <Loading label="Loading the approvals" />}
      {groups?.length === 0 && asking.length === 0 ? (
        <Empty icon={ShieldCheck} title="Nothing waits for your approval">
          Requests from all your agents gather here, and identical ones take one answer.
        </Empty>
      ) : (
        <div className="-my-2 flex flex-col empty:hidden">
          {groups?.map((group) => (
            <Group key={JSON.stringify(group.requests[0])} group={group} />
          ))}
        </div>
      )}
      {asking.length > 0 && (
        <Section title="To answer in their conversations">
          <div className="divide-y overflow-hidden card">
            {asking.map((agent) => (
              <AskingAgent key={agent.id} agent={agent} />
            ))}
          </div>
        </Section>
      )}
    </Page>
  );
}

function AskingAgent({ agent: { id, title, activity } }: { agent: Agent }) {
  return (
    <a href={href({ screen: "agent", id })} className="flex h-10 items-center gap-2 px-3 hover:bg-hover">
      <Hand className="text-needs-you" />
      <span dir="auto" className="max-w-1/2 flex-none truncate font-medium">
        {title}
      </span>
      <span className="flex-1 truncate text-soft">{activity}</span>
      <ChevronRight className="size-3 text-faint" />
    </a>
  );
}

function Group({ group: { tool, approval, requests } }: { group: ApprovalGroup }) {
  const agents = askingAgents(requests);
  const workspace = useWorkspace(useAgent(agents[0])?.workspace ?? "");
  const title = approvalQuestion(tool);
  return (
    <WaitingCard label="Approval" title={workspace ? `${title} in ${workspace.name}` : title}>
      <ul aria-label="Asked by" className="flex flex-wrap gap-1.5">
        {agents.map((id) => (
          <AgentLink key={id} id={id} />
        ))}
      </ul>
      <ApprovalRequest tool={tool} approval={approval} />
      <ApprovalAnswers requests={requests} always={approval.always} />
    </WaitingCard>
  );
}

function AgentLink({ id }: { id: string }) {
  const title = useAgent(id)?.title ?? id;
  return (
    <li className="flex">
      <a
        href={href({ screen: "agent", id })}
        title={title}
        dir="auto"
        className="max-w-64 truncate rounded-md bg-selected px-2 py-[3px] text-small text-soft hover:text-ink"
      >
        {title}
      </a>
    </li>
  );
}
