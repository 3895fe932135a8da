import { releaseRead, useAgents } from "@/state/agents";
import { navigate } from "@/state/route";
import { matches, mayBeShortcut } from "@/ui/keys";
import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronRight } from "lucide-react";
import { useCallback, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { AgentRow } from "./AgentRow";
import { neighbour, sidebarRows, type Group, type SidebarRow } from "./groups";

const rowHeights = { heading: 36, agent: 48 };

export function AgentList({ openId }: { openId: string | undefined }) {
  const { byId, justRead } = useAgents();
  const [collapsed, setCollapsed] = useState<Group[]>(["Settled", "Archived"]);
  const rows = useMemo(() => {
    const agents = Array.from(byId.values(), ({ agent }) => agent);
    return sidebarRows(agents, { justRead, collapsed, openId });
  }, [byId, justRead, collapsed, openId]);

  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => rowHeights[rows[index]?.kind ?? "agent"],
    overscan: 6,
  });

  const reveal = useEffectEvent((id: string | undefined) => {
    const index = rows.findIndex(({ key }) => key === id);
    if (index >= 0) list.scrollToIndex(index);
  });
  useEffect(() => reveal(openId), [openId]);
  useAgentKeys(rows, openId);

  const toggle = (group: Group) =>
    setCollapsed(collapsed.includes(group) ? collapsed.filter((other) => other !== group) : [...collapsed, group]);

  return (
    // Rows that were read move only once the pointer has left, so the next click lands where it was aimed.
    <nav
      ref={scroller}
      aria-label="Agents"
      className="flex-1 overflow-y-auto px-2"
      onPointerLeave={() => releaseRead(openId)}
    >
      {rows.length === 0 && <p className="px-2 pt-4 text-small text-faint">Agents that you start appear here.</p>}
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, key, start }) => {
          const row = rows[index];
          return (
            <div key={key} className="absolute inset-x-0" style={{ top: start }}>
              {row?.kind === "heading" && <Heading row={row} onToggle={() => toggle(row.group)} />}
              {row?.kind === "agent" && <AgentRow agent={row.agent} open={row.key === openId} />}
            </div>
          );
        })}
      </div>
    </nav>
  );
}

function Heading({ row, onToggle }: { row: SidebarRow & { kind: "heading" }; onToggle: () => void }) {
  return (
    <h2 className="pt-2.5">
      <button
        type="button"
        aria-expanded={row.open}
        onClick={onToggle}
        className="group flex h-6 w-full items-center gap-1.5 rounded-md px-2 text-small font-semibold text-faint hover:text-ink"
      >
        {row.group} · {row.size.toLocaleString("en-GB")}
        <ChevronRight className={row.open ? "size-3 rotate-90 opacity-0 group-hover:opacity-100" : "size-3"} />
      </button>
    </h2>
  );
}

/** Ctrl or ⌘ with [ and ] opens the previous and the next agent. */
function useAgentKeys(rows: SidebarRow[], openId: string | undefined): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (!mayBeShortcut(event) || !(matches("Mod+[", event) || matches("Mod+]", event))) return;
    event.preventDefault();
    const id = neighbour(rows, openId, event.code === "BracketRight" ? 1 : -1);
    if (id) navigate({ screen: "agent", id });
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}
