import { markRead, readOnOpening } from "@/state/agents";
import { count } from "@/ui/format";
import { hasModifier } from "@/ui/keys";
import { StatusIcon } from "@/ui/StatusIcon";
import type { MouseEvent } from "react";
import type { Contest } from "./family";
import { select, selectTo } from "./inbox";
import { LinkRow, type RowPlace } from "./LinkRow";
import { describeContest, statusOfContest } from "./parallel";
import { menuForAll } from "./rowMenu";
import { RowAge, RowTitle } from "./rowParts";

/** A best-of-N with no pick yet. It opens the table of its candidates. */
export function ContestRow({ contest: { key, first, candidates }, ...place }: RowPlace & { contest: Contest }) {
  const { title } = first;
  const description = describeContest(candidates);
  const latest = candidates.reduce((a, b) => (Date.parse(b.statusAt) > Date.parse(a.statusAt) ? b : a));
  const menu = () => [menuForAll(candidates, "candidate")];
  const onClick = (event: MouseEvent) => {
    if (event.shiftKey || hasModifier(event)) {
      event.preventDefault(); // it cannot be selected, and the browser would open another window
      if (event.shiftKey) selectTo(key);
      return;
    }
    select([]);
    for (const { id, unread } of candidates) {
      readOnOpening(id);
      // The table shows them all. A failure leaves one unread, which is true and needs no message.
      if (unread) markRead(id).catch(() => undefined);
    }
  };
  return (
    <LinkRow
      {...place}
      rowKey={key}
      route={{ screen: "agent", id: first.id, view: "best-of" }}
      title={title}
      folds={count(candidates.length, "candidate")}
      menu={menu}
      onClick={onClick}
    >
      <StatusIcon
        status={statusOfContest(candidates)}
        muted={candidates.every((each) => each.archived || each.discarded)}
      />
      <span className="flex items-center gap-1.5">
        <RowTitle agent={candidates.find(({ unread }) => unread) ?? first} title={title} open={place.open} />
        <RowAge time={latest.statusAt} />
      </span>
      <span className="col-start-2 h-[18px] truncate text-small text-faint">{description}</span>
    </LinkRow>
  );
}
