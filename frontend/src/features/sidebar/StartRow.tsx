import { href } from "@/state/route";
import { describeStart, titleOf, type PendingStart } from "@/state/starts";
import { useWorkspace } from "@/state/workspaces";
import { Age } from "@/ui/Age";
import { StatusIcon } from "@/ui/StatusIcon";
import { rowGrid } from "./rowParts";

/** Stands in for an agent until its checkouts are made. It leads to the New agent screen, where a failure can be mended. */
export function StartRow({ start, tabIndex }: { start: PendingStart; tabIndex: number }) {
  const { key, at, request, failure } = start;
  return (
    <a
      href={href({ screen: "new" })}
      data-row={key}
      tabIndex={tabIndex}
      draggable={false}
      className={`${rowGrid} hover:bg-hover`}
    >
      <StatusIcon status={failure ? "failed" : "starting"} />
      <span className="flex items-baseline gap-2">
        <span dir="auto" className="flex-1 truncate text-left text-soft">
          {titleOf(start)}
        </span>
        <Age time={at} className="text-small text-faint" />
      </span>
      <span className="col-start-2 truncate text-small text-faint">
        <bdi>{useWorkspace(request.workspace)?.name}</bdi> · {describeStart(start)}
      </span>
    </a>
  );
}
