import { count } from "@/ui/format";
import { Badge, FilePath } from "@/ui/labels";
import { Segments, type Segment } from "@/ui/Segments";
import { LevelIcon } from "@/ui/StatusIcon";
import type { Conflict, ConflictHunk } from "@sdk";
import clsx from "clsx";
import { Check } from "lucide-react";
import { linesOf, type Side } from "./sides";

const sides: Segment<Side>[] = [
  { value: "yours", label: "Yours" },
  { value: "agent", label: "Agent’s" },
  { value: "markers", label: "Markers" },
];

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
        <div key={index} className="grid grid-cols-2 divide-x bg-page">
          <HunkSide hunk={hunk} own="yours" picked={side} />
          <HunkSide hunk={hunk} own="agent" picked={side} />
        </div>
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

const looks = {
  yours: { label: "Yours", wash: "border-working bg-yours" },
  agent: { label: "Agent’s", wash: "border-done bg-added" },
};

function HunkSide({ hunk, own, picked }: { hunk: ConflictHunk; own: "yours" | "agent"; picked: Side | undefined }) {
  const { label, wash } = looks[own];
  const dropped = picked !== undefined && picked !== "markers" && picked !== own;
  return (
    <div role="group" aria-label={`${label}, line ${hunk.line}`} className="min-w-0 pb-1.5 text-small/5">
      <p className="flex h-7 items-center gap-2 px-3.5 text-faint">
        <span className="font-medium text-soft">{label}</span>
        line {hunk.line}
        {picked === own && (
          <span className="ml-auto flex items-center gap-1 text-done">
            <Check className="size-3" />
            Kept
          </span>
        )}
      </p>
      <Lines text={hunk.before} className="border-transparent text-faint" />
      <Lines
        text={hunk[own]}
        empty="No lines"
        className={dropped ? "border-line-strong bg-inset text-faint line-through" : wash}
      />
      <Lines text={hunk.after} className="border-transparent text-faint" />
    </div>
  );
}

function Lines({ text, empty, className }: { text: string; empty?: string; className: string }) {
  const lines = linesOf(text);
  const frame = clsx("border-l-2 px-3", className);
  if (lines.length === 0) return empty && <p className={clsx(frame, "italic")}>{empty}</p>;
  // The last ending gives a final blank line its height.
  return <pre className={clsx(frame, "whitespace-pre-wrap [tab-size:4] wrap-anywhere")}>{lines.join("\n") + "\n"}</pre>;
}
