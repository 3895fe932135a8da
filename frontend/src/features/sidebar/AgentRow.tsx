import { isInTurn, needsRepair } from "@/state/agentFacts";
import { agentMenu } from "@/state/agentMenu";
import { holdOf } from "@/state/holds";
import { useHarness } from "@/state/queries";
import { href } from "@/state/route";
import { useAgentDrag } from "@/state/tiles";
import { useWorkspace } from "@/state/workspaces";
import { Age, useDate } from "@/ui/Age";
import { IconButton } from "@/ui/Button";
import { Badge } from "@/ui/labels";
import { Menu, RightClickMenu } from "@/ui/Menu";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Agent } from "@sdk";
import clsx from "clsx";
import { Ellipsis, Trash2, Wrench } from "lucide-react";
import { memo } from "react";
import { describeAgent } from "./groups";

export const AgentRow = memo(function AgentRow({ agent, open }: { agent: Agent; open: boolean }) {
  useDate(); // "tomorrow at 09:00" changes at midnight
  const description = describeAgent(agent, useWorkspace(agent.workspace)?.name);
  const scripted = useHarness(agent.harness)?.scripted;
  const drag = useAgentDrag("sidebar", agent.id);
  const menu = () => agentMenu(agent);
  return (
    <div {...drag} className={clsx("group relative rounded-md", open ? "bg-selected" : "hover:bg-hover")}>
      <RightClickMenu groups={menu}>
        <a
          href={href({ screen: "agent", id: agent.id })}
          aria-current={open ? "page" : undefined}
          draggable={false}
          className="grid grid-cols-[14px_minmax(0,1fr)] items-center gap-x-2 rounded-md px-2 py-1"
        >
          <RowIcon agent={agent} />
          <span className="flex items-baseline gap-2">
            <span title={agent.title} className={clsx("flex-1 truncate", agent.unread && "font-semibold")}>
              {agent.title}
            </span>
            {agent.unread && <span className="sr-only">Unread</span>}
            <Age
              time={agent.statusAt}
              className="min-w-4 text-right text-small text-faint group-hover:opacity-0 group-has-[button:focus-visible,button[data-state=open]]:opacity-0"
            />
          </span>
          <span className="col-start-2 flex h-[18px] items-center gap-2 text-small text-faint">
            <span title={description} className="flex-1 truncate">
              {description}
            </span>
            {agent.promotion && <Badge accent>Promoted</Badge>}
            {scripted && <Badge>Scripted</Badge>}
          </span>
        </a>
      </RightClickMenu>
      <Menu groups={menu}>
        <IconButton
          small
          icon={Ellipsis}
          label={`Actions for ${agent.title}`}
          className="absolute top-0.5 right-1 opacity-0 group-hover:opacity-100 focus-visible:opacity-100 data-[state=open]:opacity-100"
        />
      </Menu>
    </div>
  );
});

function RowIcon({ agent }: { agent: Agent }) {
  const { status, error, discarded, archived, settled } = agent;
  if (discarded) return <Trash2 aria-hidden className="text-faint" />;
  if (needsRepair(agent) && !isInTurn(agent)) return <Wrench aria-hidden className="text-needs-you" />;
  const hold = holdOf(agent);
  if (hold) return <hold.Icon aria-hidden className={hold.urgent ? "text-needs-you" : "text-faint"} />;
  const shown = status === "needs_you" && error?.code === "setup_failed" ? "failed" : status;
  return <StatusIcon status={shown} muted={archived || (settled && status === "done")} />;
}
