import { count } from "@/ui/format";
import { Hunk } from "@/ui/Hunk";
import { Badge, FilePath } from "@/ui/labels";
import { Segments, type Segment } from "@/ui/Segments";
import { LevelIcon } from "@/ui/StatusIcon";
import type { Conflict } from "@sdk";
import type { Side } from "./sides";

const sides: Segment<Side>[] = [
  { value: "yours", label: "Yours" },
  { value: "agent", label: "Agent’s" },
  { value: "markers", label: "Markers" },
];

const labels = { yours: "Yours", agent: "Agent’s" };

interface ConflictCardProps {
  conflict: Conflict;
  /** Set when the agent has several roots. */
  rootName: string | undefined;
  side: Side | undefined;
  onPick: (side: Side) => void;
}

export function ConflictCard({ conflict, rootName, side, onPick }: ConflictCardProps) {
  const { path, related = [], reason, markable, hunks, moreHunks } = conflict;
  const name = rootName ? `${path} in ${rootName}` : path;
  return (
    <section aria-label={name} className="divide-y overflow-clip card">
      <div className="sticky top-0 flex items-center gap-2.5 bg-raised py-2 pr-2 pl-3.5">
        <LevelIcon level={side ? "done" : "warning"} />
        <div className="min-w-0 flex-1">
          <h3 className="flex items-center gap-2">
            {rootName && <Badge>{rootName}</Badge>}
            <FilePath path={path} />
          </h3>
          <p className="text-small text-soft wrap-anywhere">{reason}</p>
          {related.length > 0 && (
            <p title={related.join("\n")} className="truncate text-small text-faint">
              Settled with it: {related.join(", ")}
            </p>
          )}
        </div>
        <Segments
          label={`Side for ${name}`}
          value={side}
          segments={markable ? sides : sides.slice(0, 2)}
          onChange={onPick}
        />
      </div>
      {hunks.map((hunk, index) => (
        <Hunk key={index} hunk={hunk} labels={labels} kept={side === "markers" ? undefined : side} />
      ))}
      {Boolean(moreHunks) && (
        <p className="px-3.5 py-2 text-small text-faint">
          {count(moreHunks ?? 0, "more clash", "more clashes")} in this file, too long to show. Your pick settles them
          all.
        </p>
      )}
    </section>
  );
}
