import { isUnderWay } from "@/state/agentFacts";
import { useAgents } from "@/state/agents";
import { useHarness } from "@/state/queries";
import { href } from "@/state/route";
import { useAgentDrag } from "@/state/tiles";
import { count } from "@/ui/format";
import { RightClickMenu } from "@/ui/Menu";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Agent } from "@sdk";
import { ListX, SquareCheck } from "lucide-react";
import { memo } from "react";
import { describeAgent } from "./describe";
import { describeChecks } from "./parallel";
import { rowMenu } from "./rowMenu";
import {
  ClashMark,
  FoldButton,
  onRowClick,
  RowActions,
  RowAge,
  rowFrame,
  rowGrid,
  RowIcon,
  RowTitle,
} from "./rowParts";

const indent = 18;

interface NestedRowProps {
  agent: Agent;
  depth: number;
  tabIndex: number;
  open: boolean;
  selected: boolean;
  members?: number;
  unfolded?: boolean;
}

/** A subagent or a candidate, on one line under its family's row. */
export const NestedRow = memo(function NestedRow({
  agent,
  depth,
  tabIndex,
  open,
  selected,
  members,
  unfolded,
}: NestedRowProps) {
  const harness = useHarness(agent.harness)?.label ?? agent.harness;
  const title = agent.candidate ? [harness, agent.model].filter(Boolean).join(" · ") : agent.title;
  const checks = isUnderWay(agent) || agent.discarded ? undefined : describeChecks(agent);
  const held = useAgents(({ byId }) => byId.get(agent.parent ?? "")?.agent.plan?.held?.includes(agent.id));
  const description = [held ? "Its step is held" : describeAgent(agent), checks?.text].filter(Boolean).join(" · ");
  const drag = useAgentDrag("sidebar", agent.id);
  const menu = () => rowMenu(agent);
  return (
    <div {...drag} className={rowFrame(open, selected)}>
      <RightClickMenu groups={menu}>
        <a
          href={href({ screen: "agent", id: agent.id })}
          data-row={agent.id}
          tabIndex={tabIndex}
          aria-current={open ? "page" : undefined}
          draggable={false}
          className={`${rowGrid} h-7`}
          style={{ paddingLeft: 8 + depth * indent }}
          onClick={(event) => onRowClick(event, agent.id)}
        >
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
            <ClashMark agent={agent} />
            <RowAge time={agent.statusAt} />
          </span>
        </a>
      </RightClickMenu>
      {members !== undefined && (
        <FoldButton
          family={agent.id}
          members={count(members, "subagent")}
          open={unfolded}
          className="top-1 left-[5px]"
        />
      )}
      <RowActions title={title} menu={menu} />
    </div>
  );
});
