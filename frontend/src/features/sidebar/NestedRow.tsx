import { isUnderWay } from "@/state/agentFacts";
import { useAgents } from "@/state/agents";
import { useHarness } from "@/state/queries";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Agent } from "@sdk";
import { ListX, SquareCheck } from "lucide-react";
import { memo } from "react";
import { describeAgent, describeMembers } from "./describe";
import { isHeld } from "./family";
import { AgentLinkRow, type RowPlace } from "./LinkRow";
import { describeChecks } from "./parallel";
import { ClashMark, HostMark, RowAge, RowIcon, RowTitle } from "./rowParts";

/** A subagent or a candidate, on one line under its family's row. */
export const NestedRow = memo(function NestedRow({ agent, members, ...place }: RowPlace & { agent: Agent }) {
  const { open, selected } = place;
  const harness = useHarness(agent.harness)?.label ?? agent.harness;
  const title = agent.candidate ? [harness, agent.model].filter(Boolean).join(" · ") : agent.title;
  const checks = isUnderWay(agent) || agent.discarded ? undefined : describeChecks(agent);
  const held = useAgents(({ byId }) => isHeld(agent, byId.get(agent.parent ?? "")?.agent));
  const description = [held ? "Its step is held" : describeAgent(agent), checks?.text].filter(Boolean).join(" · ");
  return (
    <AgentLinkRow {...place} agent={agent} title={title} folds={members ? describeMembers(agent, members) : undefined}>
      {selected ? (
        <SquareCheck role="img" aria-label="Selected" className="text-working" />
      ) : held ? (
        <StatusIcon status="needs_you" />
      ) : (
        <RowIcon agent={agent} />
      )}
      <span className="flex items-center gap-1.5">
        <RowTitle agent={agent} title={title} hint={`${title}\n${description}`} open={open} />
        <span className="sr-only">
          {agent.parent ? "Subagent" : "Candidate"}. {description}
        </span>
        {checks?.tone === "failed" && (
          <span aria-hidden title="Its checks fail" className="text-failed">
            <ListX />
          </span>
        )}
        <HostMark agent={agent} />
        <ClashMark agent={agent} />
        <RowAge time={agent.statusAt} />
      </span>
    </AgentLinkRow>
  );
});
