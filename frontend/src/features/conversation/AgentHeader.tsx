import { canMove } from "@/state/agentFacts";
import { agentMenu } from "@/state/agentMenu";
import { holdOf } from "@/state/holds";
import { moveAgent, usePendingAction } from "@/state/operations";
import { PullButton } from "@/state/PullMark";
import { useHarness } from "@/state/queries";
import { useDate } from "@/ui/Age";
import { Button, IconButton } from "@/ui/Button";
import { Badge } from "@/ui/labels";
import { Menu } from "@/ui/Menu";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Agent } from "@sdk";
import clsx from "clsx";
import { Ellipsis, FolderOutput } from "lucide-react";
import type { ReactNode } from "react";
import { Confinement } from "./Confinement";
import { ParentLink, TreeCost } from "./Family";
import { HandoffButton, HostLink } from "./HostControls";
import { Whereabouts } from "./Whereabouts";

interface AgentHeaderProps {
  agent: Agent;
  /** A tile's own controls, at the two ends. */
  before: ReactNode;
  after: ReactNode;
  children: ReactNode;
}

export function AgentHeader({ agent, before, after, children }: AgentHeaderProps) {
  const { title, checkouts, promotion, discarded, archived } = agent;
  const scripted = useHarness(agent.harness)?.scripted;
  const inMain = canMove(agent);
  const notIsolated = checkouts.filter((checkout) => checkout.notIsolated).length;
  return (
    <header className="@container pane-header pr-2">
      {before}
      {before && <StatusIcon status={agent.status} />}
      <ParentLink agent={agent} />
      <h1 title={title} dir="auto" className="truncate text-prose font-semibold">
        {title}
      </h1>
      <HoldBadge agent={agent} />
      {scripted && (
        <span className="contents @max-xs:hidden">
          <Badge>Scripted</Badge>
        </span>
      )}
      {inMain && (
        <Badge title="Main checkout">
          <span>
            Main<span className="@max-sm:sr-only"> checkout</span>
          </span>
        </Badge>
      )}
      {promotion && <Badge>Promoted</Badge>}
      {discarded && <Badge>Discarded</Badge>}
      {notIsolated > 0 && <Badge>{notIsolated} not isolated</Badge>}
      {agent.remote && !discarded && <HostLink agent={agent} />}
      <PullButton agent={agent} />
      <div className="@container/place -ml-1 flex min-w-6 flex-1 @lg:min-w-24">
        <Whereabouts agent={agent} />
      </div>
      <TreeCost agent={agent} />
      <div className="flex items-center gap-0.5">
        {agent.sandbox && !discarded && <Confinement sandbox={agent.sandbox} crowded={Boolean(agent.remote)} />}
        {inMain && !archived && !agent.moving && <MoveButton agent={agent} inTile={Boolean(before)} />}
        {!inMain && !scripted && <HandoffButton agent={agent} inTile={Boolean(before)} />}
        {children}
        <Menu groups={() => agentMenu(agent)}>
          <IconButton icon={Ellipsis} label="Agent actions" />
        </Menu>
        {after}
      </div>
    </header>
  );
}

function HoldBadge({ agent }: { agent: Agent }) {
  useDate(); // "tomorrow at 09:00" changes at midnight
  const hold = holdOf(agent);
  if (!hold) return null;
  return (
    <Badge urgent={hold.urgent} title={hold.detail}>
      {hold.label}
    </Badge>
  );
}

/** A narrow tile needs its room for the tile's own buttons, and the menu offers the same. */
function MoveButton({ agent, inTile }: { agent: Agent; inTile: boolean }) {
  const moving = usePendingAction(agent.id) === "move";
  return (
    <Button
      icon={FolderOutput}
      className={clsx("mr-1", inTile && "@max-md:hidden")}
      title="Take this agent, its changes and its conversation out of your main checkout"
      busy={moving}
      onClick={() => void moveAgent(agent)}
    >
      <span className="@max-2xl:sr-only">{moving ? "Moving…" : "Move to a worktree"}</span>
    </Button>
  );
}
