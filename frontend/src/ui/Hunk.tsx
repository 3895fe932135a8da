import type { Conflict, ConflictHunk } from "@sdk";
import clsx from "clsx";
import { Check } from "lucide-react";
import { count } from "./format";
import { linesOf } from "./hunkText";
import { Badge, FilePath } from "./labels";

type Side = "yours" | "agent";

/** What to call the two sides of a conflict. */
export type SideLabels = Record<Side, string>;

const washes = { yours: "border-working bg-yours", agent: "border-done bg-added" };

/** One place where two sides clash, side by side. The one that is not kept is struck out. */
export function Hunk({ hunk, labels, kept }: { hunk: ConflictHunk; labels: SideLabels; kept?: Side }) {
  return (
    <div className="grid grid-cols-2 divide-x bg-page">
      {(["yours", "agent"] as const).map((own) => (
        <div
          key={own}
          role="group"
          aria-label={`${labels[own]}, line ${hunk.line}`}
          className="min-w-0 pb-1.5 text-small/5"
        >
          <p className="flex h-7 items-center gap-2 px-3.5 text-faint">
            <bdi className="truncate font-medium text-soft">{labels[own]}</bdi>
            <span className="flex-none">line {hunk.line}</span>
            {kept === own && (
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
            className={kept && kept !== own ? "border-line-strong bg-inset text-faint line-through" : washes[own]}
          />
          <Lines text={hunk.after} className="border-transparent text-faint" />
        </div>
      ))}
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

interface ConflictHunksProps {
  conflict: Conflict;
  labels: SideLabels;
  /** Set when there are several roots. */
  rootName: string | undefined;
}

/** A conflicting file, to be read and not settled. */
export function ConflictHunks({
  conflict: { path, reason, hunks, moreHunks = 0 },
  labels,
  rootName,
}: ConflictHunksProps) {
  return (
    <section aria-label={rootName ? `${path} in ${rootName}` : path} className="divide-y overflow-clip card">
      <div className="px-3.5 py-2">
        <h3 className="flex items-center gap-2">
          {rootName && <Badge>{rootName}</Badge>}
          <FilePath path={path} />
        </h3>
        <p className="text-small text-soft">{reason}</p>
      </div>
      {hunks.map((hunk, index) => (
        <Hunk key={index} hunk={hunk} labels={labels} />
      ))}
      {moreHunks > 0 && (
        <p className="px-3.5 py-2 text-small text-faint">
          {count(moreHunks, "more clash", "more clashes")} in this file, too long to show.
        </p>
      )}
    </section>
  );
}
