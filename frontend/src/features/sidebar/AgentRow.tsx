import { hasWorktree, isInTurn, isSnoozed, needsRepair, needsYou } from "@/state/agentFacts";
import { readOnOpening } from "@/state/agents";
import { holdOf } from "@/state/holds";
import { useHarness } from "@/state/queries";
import { href } from "@/state/route";
import { openBeside, useAgentDrag } from "@/state/tiles";
import { useWorkspace } from "@/state/workspaces";
import { Age, useDate } from "@/ui/Age";
import { IconButton } from "@/ui/Button";
import { count } from "@/ui/format";
import { hasModifier } from "@/ui/keys";
import { Badge } from "@/ui/labels";
import { Menu, RightClickMenu } from "@/ui/Menu";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Agent } from "@sdk";
import clsx from "clsx";
import {
  AlarmClock,
  Columns2,
  Ellipsis,
  GitBranch,
  House,
  SquareCheck,
  Trash2,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import { memo, type MouseEvent } from "react";
import { changeSize, describeAgent, formatLines } from "./describe";
import { select, selectTo, toggleSelected, useInbox } from "./inbox";
import { rowMenu } from "./rowMenu";

export const rowGrid = "grid grid-cols-[14px_minmax(0,1fr)] items-center gap-x-2 rounded-md px-2 py-1";

interface AgentRowProps {
  agent: Agent;
  tabIndex: number;
  open: boolean;
  selected: boolean;
  inOtherTile: boolean;
  /** Its heading names its workspace already. */
  underWorkspace: boolean;
}

export const AgentRow = memo(function AgentRow({
  agent,
  tabIndex,
  open,
  selected,
  inOtherTile,
  underWorkspace,
}: AgentRowProps) {
  useDate(); // "tomorrow at 09:00" changes at midnight
  const workspace = useWorkspace(agent.workspace)?.name;
  const description = describeAgent(agent);
  const scripted = useHarness(agent.harness)?.scripted;
  const bold = agent.unread || (!open && isInTurn(agent) && needsYou(agent));
  const drag = useAgentDrag("sidebar", agent.id);
  const menu = () => rowMenu(agent);
  return (
    <div
      {...drag}
      className={clsx("group relative rounded-md", selected ? "bg-yours" : open ? "bg-selected" : "hover:bg-hover")}
    >
      <RightClickMenu groups={menu}>
        <a
          href={href({ screen: "agent", id: agent.id })}
          data-row={agent.id}
          tabIndex={tabIndex}
          aria-current={open ? "page" : undefined}
          draggable={false}
          className={rowGrid}
          onClick={(event) => onClick(event, agent.id)}
        >
          <RowIcon agent={agent} />
          <span className="flex items-center gap-1.5">
            <span dir="auto" title={agent.title} className={clsx("flex-1 truncate text-left", bold && "font-semibold")}>
              {agent.title}
            </span>
            {agent.unread && <span className="sr-only">Unread</span>}
            {inOtherTile && <Mark icon={Columns2} label="In another tile" />}
            <Age
              time={agent.statusAt}
              className="min-w-6 text-right text-small text-faint tabular-nums group-hover:opacity-0 group-has-[button[data-state=open]]:opacity-0"
            />
          </span>
          {selected ? (
            <SquareCheck role="img" aria-label="Selected" className="text-working" />
          ) : (
            <Place agent={agent} />
          )}
          <span className="col-start-2 flex h-[18px] items-center gap-1.5 text-small text-faint">
            <span className="flex min-w-0 flex-1 whitespace-pre">
              {workspace && !underWorkspace && !scripted && (
                <>
                  <bdi title={workspace} className="max-w-[40%] flex-none truncate">
                    {workspace}
                  </bdi>
                  {" · "}
                </>
              )}
              <bdi title={description} className="truncate">
                {description}
              </bdi>
            </span>
            {agent.promotion && <Badge accent>Promoted</Badge>}
            {scripted && <Badge>Scripted</Badge>}
            <ChangeSize agent={agent} />
          </span>
        </a>
      </RightClickMenu>
      <Menu groups={menu}>
        <IconButton
          small
          icon={Ellipsis}
          tabIndex={-1}
          label={`Actions for ${agent.title}`}
          className="absolute top-0.5 right-1 opacity-0 group-hover:opacity-100 focus-visible:bg-selected focus-visible:opacity-100 data-[state=open]:opacity-100"
        />
      </Menu>
    </div>
  );
});

function onClick(event: MouseEvent, id: string): void {
  if (event.shiftKey) selectTo(id);
  else if (hasModifier(event)) toggleSelected(id);
  else if (event.altKey) openBeside(id);
  else {
    select([]);
    useInbox.setState({ anchor: id });
    readOnOpening(id);
    return;
  }
  event.preventDefault();
}

function RowIcon({ agent }: { agent: Agent }) {
  const { status, error, discarded, archived, settled } = agent;
  if (isSnoozed(agent)) return <AlarmClock aria-hidden className="text-faint" />;
  if (discarded) return <Trash2 aria-hidden className="text-faint" />;
  if (needsRepair(agent) && !isInTurn(agent)) return <Wrench aria-hidden className="text-needs-you" />;
  const hold = holdOf(agent);
  if (hold) return <hold.Icon aria-hidden className={hold.urgent ? "text-needs-you" : "text-faint"} />;
  const shown = status === "needs_you" && error?.code === "setup_failed" ? "failed" : status;
  return <StatusIcon status={shown} muted={archived || (settled && status === "done")} />;
}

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

function Mark({ icon: Icon, label, detail }: { icon: LucideIcon; label: string; detail?: string }) {
  return (
    <span role="img" aria-label={label} title={detail ? `${label}, on ${detail}` : label} className="text-faint">
      <Icon className="mx-auto size-3" />
    </span>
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
