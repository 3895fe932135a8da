import { asksInConversation, isSnoozed } from "@/state/agentFacts";
import { useAgentsWhere } from "@/state/agents";
import { findCommand, openAgent, runCommand } from "@/state/commands";
import { isInLandingQueue } from "@/state/landing";
import { useApprovalGroups, useSettings, useToday } from "@/state/queries";
import { href, useRoute } from "@/state/route";
import { IconButton } from "@/ui/Button";
import { Shortcut } from "@/ui/Shortcut";
import { showToast } from "@/ui/toasts";
import clsx from "clsx";
import {
  Gauge,
  Hand,
  History,
  LayoutGrid,
  ListFilter,
  PlaneLanding,
  Plus,
  Search,
  Settings,
  Trees,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import { AgentList } from "./AgentList";
import { ContinueAll, PauseAll } from "./AllAgents";
import { FilterBar } from "./FilterBar";
import { hideFilter, showFilter, useInbox } from "./inbox";
import { describeToday } from "./today";

export function Sidebar() {
  const route = useRoute();
  const filterShown = useInbox((inbox) => inbox.filterShown);
  return (
    <>
      <div className="@container flex-none">
        <div className="flex h-[42px] items-center pt-0.5 pr-2.5 pl-4">
          <Trees className="size-4 text-accent" />
          <span className="ml-2 flex-1 truncate text-prose font-semibold">Spinney</span>
          <PauseAll />
          <IconButton
            small
            icon={ListFilter}
            label="Filter and group"
            aria-pressed={filterShown}
            onClick={filterShown ? hideFilter : showFilter}
          />
          <IconButton small icon={LayoutGrid} label="Add a tile" onClick={addTile} />
        </div>
      </div>
      <a
        href={href({ screen: "new" })}
        draggable={false}
        className="mx-2 flex h-[30px] flex-none items-center gap-2 rounded-md border bg-raised px-2 font-medium hover:border-line-strong"
      >
        <Plus />
        New agent
        <Shortcut keys={findCommand("new-agent")?.keys?.[0]} className="ml-auto" />
      </a>
      <button
        type="button"
        onClick={() => runCommand("palette")}
        className="mx-2 mt-1 flex h-[30px] flex-none items-center gap-2 rounded-md border border-transparent px-2 text-soft hover:bg-hover"
      >
        <Search />
        Search
        <Shortcut keys={findCommand("palette")?.keys?.[0]} className="ml-auto" />
      </button>
      {filterShown && <FilterBar />}
      <AgentList openId={route.screen === "agent" ? route.id : undefined} />
      <ContinueAll />
      <nav aria-label="Screens" className="flex-none space-y-px p-2">
        <ScreenLink screen="approvals" icon={Hand} label="Approvals">
          <OpenApprovals />
        </ScreenLink>
        <LandingLink />
        <ScreenLink screen="usage" icon={Gauge} label="Usage">
          <SpentToday />
        </ScreenLink>
        <ScreenLink screen="activity" icon={History} label="Activity and undo" />
        <ScreenLink screen="settings" icon={Settings} label="Settings" />
      </nav>
    </>
  );
}

function addTile(): void {
  const split = findCommand("split-right")?.run;
  if (split) split();
  else {
    const title = openAgent() ? "There is no other agent to show" : "Open an agent first";
    showToast({ level: "info", title, lines: ["Tiles show agents side by side. Drag a row onto an open agent."] });
  }
}

interface ScreenLinkProps {
  screen: "approvals" | "landing" | "usage" | "activity" | "settings";
  icon: LucideIcon;
  label: string;
  children?: ReactNode;
}

function ScreenLink({ screen, icon: Icon, label, children }: ScreenLinkProps) {
  const current = useRoute().screen === screen;
  return (
    <a
      href={href({ screen })}
      aria-current={current ? "page" : undefined}
      draggable={false}
      className="flex h-[30px] items-center gap-2 rounded-md px-2 text-soft hover:bg-hover aria-[current]:bg-selected aria-[current]:text-ink"
    >
      <Icon />
      <span className="flex-1 whitespace-nowrap">{label}</span>
      {children}
    </a>
  );
}

function OpenApprovals() {
  const asking = useAgentsWhere((agent) => asksInConversation(agent) && !isSnoozed(agent));
  const snoozed = useAgentsWhere(isSnoozed).map(({ id }) => id);
  const requests = (useApprovalGroups().data ?? []).flatMap((group) => group.requests);
  const open = asking.length + requests.filter(({ agent }) => !snoozed.includes(agent)).length;
  return open ? <span className="text-small font-semibold text-needs-you tabular-nums">{open}</span> : null;
}

/** It shows once anything has been sent to land. */
function LandingLink() {
  const agents = useAgentsWhere(({ landing, archived }) => landing !== undefined && !archived);
  const queued = agents.filter(isInLandingQueue).length;
  const shown = useRoute().screen === "landing";
  if (agents.length === 0 && !shown) return null;
  return (
    <ScreenLink screen="landing" icon={PlaneLanding} label="Landing queue">
      {queued > 0 && <span className="text-small font-semibold text-working tabular-nums">{queued}</span>}
    </ScreenLink>
  );
}

function SpentToday() {
  const usage = useToday();
  const settings = useSettings().data;
  const today = usage && settings && describeToday(usage, settings);
  if (!today) return null;
  return (
    <span className={clsx("truncate text-small tabular-nums", today.low ? "text-needs-you" : "text-faint")}>
      {today.text}
    </span>
  );
}
