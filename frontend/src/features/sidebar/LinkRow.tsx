import { href, type Route } from "@/state/route";
import { useAgentDrag } from "@/state/tiles";
import { IconButton } from "@/ui/Button";
import { Menu, RightClickMenu, type MenuAction } from "@/ui/Menu";
import type { Agent } from "@sdk";
import clsx from "clsx";
import { ChevronRight, Ellipsis } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { setFamilyOpen } from "./inbox";
import { rowMenu } from "./rowMenu";
import { indented, onRowClick, rowGrid } from "./rowParts";

/** What the list tells a row of its place. */
export interface RowPlace {
  tabIndex: number;
  open: boolean;
  selected?: boolean;
  depth?: number;
  /** How many rows are nested under it, and whether all of them show. */
  members?: number;
  unfolded?: boolean;
}

interface SharedProps extends Omit<RowPlace, "members"> {
  title: string;
  /** What folds under it, such as "3 subagents". */
  folds?: string;
  children: ReactNode;
}

interface LinkRowProps extends SharedProps {
  rowKey: string;
  route: Route;
  menu: () => MenuAction[][];
  onClick: (event: MouseEvent) => void;
  drag?: ReturnType<typeof useAgentDrag>;
}

/** A row's link, with its menu and the arrow that folds its family. */
export function LinkRow(props: LinkRowProps) {
  const { rowKey, route, title, menu, onClick, drag, tabIndex, open, selected, depth, folds, unfolded } = props;
  return (
    <div
      {...drag}
      className={clsx("group relative rounded-md", selected ? "bg-yours" : open ? "bg-selected" : "hover:bg-hover")}
    >
      <RightClickMenu groups={menu}>
        <a
          href={href(route)}
          data-row={rowKey}
          tabIndex={tabIndex}
          aria-current={open ? "page" : undefined}
          draggable={false}
          className={rowGrid}
          style={depth ? indented(depth) : undefined}
          onClick={onClick}
        >
          {props.children}
        </a>
      </RightClickMenu>
      {folds && <FoldButton family={rowKey} members={folds} open={unfolded} />}
      <RowActions title={title} menu={menu} />
    </div>
  );
}

export function AgentLinkRow({ agent, ...row }: SharedProps & { agent: Agent }) {
  const { id } = agent;
  return (
    <LinkRow
      {...row}
      rowKey={id}
      route={{ screen: "agent", id }}
      menu={() => rowMenu(agent)}
      drag={useAgentDrag("sidebar", id)}
      onClick={(event) => onRowClick(event, id)}
    />
  );
}

/** The arrow keys do the same from the row, so it is no tab stop. */
function FoldButton({ family, members, open = false }: { family: string; members: string; open?: boolean }) {
  const label = `${open ? "Hide" : "Show"} ${members}`;
  return (
    <button
      type="button"
      tabIndex={-1}
      aria-label={label}
      aria-expanded={open}
      title={label}
      className="absolute bottom-[3px] left-[5px] grid size-5 place-items-center rounded-sm text-faint hover:bg-selected hover:text-ink"
      onClick={() => setFamilyOpen(family, !open)}
    >
      <ChevronRight className={clsx("size-3", open && "rotate-90")} />
    </button>
  );
}

function RowActions({ title, menu }: { title: string; menu: () => MenuAction[][] }) {
  return (
    <Menu groups={menu}>
      <IconButton
        small
        icon={Ellipsis}
        tabIndex={-1}
        label={`Actions for ${title}`}
        className="absolute top-0.5 right-1 opacity-0 group-hover:opacity-100 focus-visible:bg-selected focus-visible:opacity-100 data-[state=open]:opacity-100"
      />
    </Menu>
  );
}
