import { markRead, readOnOpening } from "@/state/agents";
import { href } from "@/state/route";
import { count } from "@/ui/format";
import { RightClickMenu } from "@/ui/Menu";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Contest } from "./family";
import { select } from "./inbox";
import { describeContest, statusOfContest } from "./parallel";
import { menuForAll } from "./rowMenu";
import { FoldButton, RowActions, RowAge, rowFrame, rowGrid, RowTitle } from "./rowParts";

interface ContestRowProps {
  contest: Contest;
  tabIndex: number;
  open: boolean;
  unfolded?: boolean;
}

/** A best-of-N with no pick yet. It opens the table of its candidates. */
export function ContestRow({ contest: { key, first, candidates }, tabIndex, open, unfolded }: ContestRowProps) {
  const { title } = first;
  const description = describeContest(candidates);
  const latest = candidates.reduce((a, b) => (Date.parse(b.statusAt) > Date.parse(a.statusAt) ? b : a));
  const menu = () => [menuForAll(candidates, "candidate")];
  const onClick = () => {
    select([]);
    for (const { id, unread } of candidates) {
      readOnOpening(id);
      // The table shows them all. A failure leaves one unread, which is true and needs no message.
      if (unread) markRead(id).catch(() => undefined);
    }
  };
  return (
    <div className={rowFrame(open)}>
      <RightClickMenu groups={menu}>
        <a
          href={href({ screen: "agent", id: first.id, view: "best-of" })}
          data-row={key}
          tabIndex={tabIndex}
          aria-current={open ? "page" : undefined}
          draggable={false}
          className={rowGrid}
          onClick={onClick}
        >
          <StatusIcon
            status={statusOfContest(candidates)}
            muted={candidates.every((each) => each.archived || each.discarded)}
          />
          <span className="flex items-center gap-1.5">
            <RowTitle agent={candidates.find(({ unread }) => unread) ?? first} title={title} open={open} />
            <RowAge time={latest.statusAt} />
          </span>
          <span className="col-start-2 h-[18px] truncate text-small text-faint">{description}</span>
        </a>
      </RightClickMenu>
      <FoldButton
        family={key}
        members={count(candidates.length, "candidate")}
        open={unfolded}
        className="bottom-[3px] left-[5px]"
      />
      <RowActions title={title} menu={menu} />
    </div>
  );
}
