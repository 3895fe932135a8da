import { hasWorktree } from "@/state/agentFacts";
import { PullMark } from "@/state/PullMark";
import { useHarness } from "@/state/queries";
import { useWorkspace } from "@/state/workspaces";
import { useDate } from "@/ui/Age";
import { count } from "@/ui/format";
import { Badge } from "@/ui/labels";
import type { Agent } from "@sdk";
import clsx from "clsx";
import { Columns2, CornerDownRight, GitBranch, House, SquareCheck } from "lucide-react";
import { memo } from "react";
import { changeSize, describeAgent, describeMembers, formatLines } from "./describe";
import { AgentLinkRow, type RowPlace } from "./LinkRow";
import { describeParallel } from "./parallel";
import { ClashMark, HostMark, Mark, RowAge, RowIcon, RowTitle, tones } from "./rowParts";

interface AgentRowProps extends RowPlace {
  agent: Agent;
  inOtherTile: boolean;
  /** Its heading names its workspace already. */
  underWorkspace: boolean;
}

export const AgentRow = memo(function AgentRow({
  agent,
  inOtherTile,
  underWorkspace,
  members,
  ...place
}: AgentRowProps) {
  const { open, selected } = place;
  useDate(); // "tomorrow at 09:00" changes at midnight
  const workspace = useWorkspace(agent.workspace)?.name;
  const parallel = describeParallel(agent);
  const description = parallel?.alone ? "" : describeAgent(agent);
  const scripted = useHarness(agent.harness)?.scripted;
  const folds = members && !selected ? describeMembers(agent, members) : undefined;
  return (
    <AgentLinkRow {...place} agent={agent} title={agent.title} folds={folds}>
      <RowIcon agent={agent} />
      <span className="flex items-center gap-1.5">
        <RowTitle agent={agent} title={agent.title} open={open} />
        {agent.parent && <Mark icon={CornerDownRight} label="Subagent" />}
        {members !== undefined && !hasWorktree(agent) && <Place agent={agent} />}
        <PullMark agent={agent} />
        <HostMark agent={agent} />
        <ClashMark agent={agent} />
        {inOtherTile && <Mark icon={Columns2} label="In another tile" />}
        <RowAge time={agent.statusAt} />
      </span>
      {selected ? (
        <SquareCheck role="img" aria-label="Selected" className="text-working" />
      ) : (
        members === undefined && <Place agent={agent} />
      )}
      <span className="col-start-2 flex h-[18px] items-center gap-1.5 text-small text-faint">
        <span className="flex min-w-0 flex-1 whitespace-pre">
          {workspace && !underWorkspace && !scripted && !parallel?.alone && (
            <>
              <bdi
                title={workspace}
                className={clsx("max-w-[40%] truncate", parallel ? "min-w-4 shrink-[99]" : "flex-none")}
              >
                {workspace}
              </bdi>
              {" · "}
            </>
          )}
          {description && (
            <bdi title={description} className="truncate">
              {description}
            </bdi>
          )}
          {description && parallel && " · "}
          {parallel && (
            <bdi
              title={parallel.text}
              className={clsx("truncate", !parallel.alone && "max-w-[70%] flex-none", tones[parallel.tone])}
            >
              {parallel.text}
            </bdi>
          )}
        </span>
        {agent.promotion && <Badge accent>Promoted</Badge>}
        {scripted && <Badge>Scripted</Badge>}
        {!parallel && !agent.overseeing && <ChangeSize agent={agent} />}
      </span>
    </AgentLinkRow>
  );
});

function Place({ agent }: { agent: Agent }) {
  if (agent.discarded) return null;
  if (!hasWorktree(agent)) return <Mark icon={House} label="In the main checkout" />;
  return (
    <Mark
      icon={GitBranch}
      label="In a worktree"
      detail={agent.checkouts.find(({ kind }) => kind === "worktree")?.branch}
    />
  );
}

function ChangeSize({ agent }: { agent: Agent }) {
  const size = changeSize(agent);
  if (!size) return null;
  const { added, removed } = size;
  return (
    <span
      title={`${count(added, "line")} added, ${count(removed, "line")} removed`}
      className="flex-none font-mono text-tiny whitespace-nowrap"
    >
      <span className="text-done">+{formatLines(added)}</span>{" "}
      <span className="text-failed">-{formatLines(removed)}</span>
    </span>
  );
}
