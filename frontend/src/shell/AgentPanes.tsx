import { AgentHeader } from "@/features/conversation/AgentHeader";
import { changedFiles } from "@/state/agentFacts";
import { panelTabs, setPanel, usePanel, type PanelTab } from "@/state/panels";
import { prefer, usePreferences } from "@/state/preferences";
import { Button, IconButton } from "@/ui/Button";
import { keysLabel } from "@/ui/keys";
import { PaneBoundary } from "@/ui/PaneBoundary";
import { Splitter } from "@/ui/Splitter";
import type { Agent } from "@sdk";
import clsx from "clsx";
import { MessageSquare, PanelRightClose, PanelRightOpen, type LucideIcon } from "lucide-react";
import { Tabs } from "radix-ui";
import { memo, useState, type ReactNode } from "react";
import { AgentBody } from "./AgentBody";
import { panelWidth } from "./layout";
import { panes } from "./panes";
import { TileButtons, TileGrip } from "./TileControls";

const Body = memo(AgentBody);
const notATab = { role: undefined, "aria-labelledby": undefined };

/** The conversation and the panel: side by side where there is room, and otherwise as tabs. Neither mounts again on a resize. */
export function AgentPanes({ agent, width, tiled }: { agent: Agent; width: number; tiled: boolean }) {
  const { tab, inFront } = usePanel(agent.id);
  const wanted = usePreferences((preferences) => preferences.showPanel);
  const beside = panelWidth(
    width,
    tiled,
    usePreferences((preferences) => preferences.panelWidth),
  );
  const open = beside ? wanted : inFront;
  const covered = !beside && open;
  const choose = (value: string) => {
    const chosen = panelTabs.find((each) => each === value);
    setPanel(agent.id, chosen ? { tab: chosen, inFront: true } : { inFront: false });
  };
  const split = beside && open;
  return (
    <Tabs.Root
      value={open ? tab : "conversation"}
      onValueChange={choose}
      className="grid min-w-0 flex-1 grid-rows-[auto_auto_minmax(0,1fr)]"
      style={{ gridTemplateColumns: `minmax(0, 1fr) ${split ? `1px ${beside.size}px` : ""}` }}
    >
      <AgentHeader
        agent={agent}
        before={tiled && <TileGrip id={agent.id} />}
        after={tiled && <TileButtons id={agent.id} />}
      >
        {beside && !open && (
          <Button icon={PanelRightOpen} onClick={() => prefer({ showPanel: true })}>
            {panes[tab].label} {(tab === "changes" && changedFiles(agent)) || ""}
          </Button>
        )}
      </AgentHeader>
      {!beside && (
        <TabBar agent={agent} className="col-start-1 row-start-2 h-9 px-3">
          <Tab value="conversation" label="Conversation" icon={MessageSquare} keys="Mod+1" />
        </TabBar>
      )}
      <Tabs.Content
        forceMount
        value="conversation"
        tabIndex={undefined}
        {...(beside && notATab)}
        inert={covered}
        className={clsx("col-start-1 row-start-3 flex min-h-0 flex-col", covered && "invisible")}
      >
        <Body agent={agent} />
      </Tabs.Content>
      {split && (
        <>
          <Splitter
            label="Panel width"
            pane="right"
            {...beside}
            style={{ gridArea: "1 / 2 / 4" }}
            onResize={(size) => prefer({ panelWidth: size })}
          />
          <div className="col-start-3 row-start-1 flex items-center border-b pr-2">
            <TabBar agent={agent} className="h-full flex-1 border-none pr-1 pl-4" />
            <IconButton icon={PanelRightClose} label="Hide the panel" onClick={() => prefer({ showPanel: false })} />
          </div>
        </>
      )}
      {(open || !beside) &&
        panelTabs.map((each) => (
          <KeptPane key={each} agent={agent} tab={each} shown={open && each === tab} column={split ? 3 : 1} />
        ))}
    </Tabs.Root>
  );
}

function TabBar({ agent, className, children }: { agent: Agent; className: string; children?: ReactNode }) {
  return (
    <Tabs.List
      aria-label="Panes"
      data-long={children ? "" : undefined}
      className={clsx("group/tabs @container flex min-w-0 border-b", className)}
    >
      {children}
      {panelTabs.map((tab) => {
        const { label, icon, keys } = panes[tab];
        return (
          <Tab
            key={tab}
            value={tab}
            label={label}
            icon={icon}
            keys={keys[0] ?? ""}
            count={tab === "changes" ? changedFiles(agent) : 0}
          />
        );
      })}
    </Tabs.List>
  );
}

interface TabProps {
  value: string;
  label: string;
  icon: LucideIcon;
  keys: string;
  count?: number;
}

/** Where the names do not all fit, only the chosen tab keeps its own, and in the narrowest tile none does. */
function Tab({ value, label, icon: Icon, keys, count = 0 }: TabProps) {
  return (
    <Tabs.Trigger
      value={value}
      title={`${label} (${keysLabel(keys)})`}
      className="group/tab mr-2.5 -mb-px flex flex-none items-center last:mr-0! @max-[21rem]:mr-1 group-data-long/tabs:@max-[24rem]:mr-1 border-y-2 border-transparent font-medium text-soft outline-none hover:text-ink aria-selected:border-b-accent aria-selected:text-ink"
    >
      <span className="-mx-1 flex h-6 items-center gap-1.5 rounded-md px-1.5 group-focus-visible/tab:bg-selected group-focus-visible/tab:inset-ring group-focus-visible/tab:inset-ring-line-strong">
        <Icon className="hidden @max-[33rem]:block group-data-long/tabs:@max-[40rem]:block" />
        <span className="group-aria-[selected=false]/tab:@max-[33rem]:sr-only group-data-long/tabs:@max-[20rem]:sr-only group-data-long/tabs:group-aria-[selected=false]/tab:@max-[40rem]:sr-only">
          {label}
        </span>{" "}
        {count > 0 && <span className="tabular-nums">{count.toLocaleString("en-GB")}</span>}
      </span>
    </Tabs.Trigger>
  );
}

/** Loads when first shown and then stays, so that a scroll position or a running page outlasts a look at another tab. */
const KeptPane = memo(function KeptPane({
  agent,
  tab,
  shown,
  column,
}: {
  agent: Agent;
  tab: PanelTab;
  shown: boolean;
  column: number;
}) {
  const [visited, setVisited] = useState(shown);
  if (shown && !visited) setVisited(true);
  if (!visited) return null;
  const { label, name, Pane } = panes[tab];
  return (
    <Tabs.Content
      forceMount
      value={tab}
      tabIndex={undefined}
      inert={!shown}
      style={{ gridColumn: column }}
      className={clsx("row-start-3 flex min-h-0", !shown && "invisible opacity-0")}
    >
      <section aria-label={label} className="flex min-w-0 flex-1 flex-col">
        <PaneBoundary name={name}>
          <Pane agent={agent} shown={shown} />
        </PaneBoundary>
      </section>
    </Tabs.Content>
  );
});
