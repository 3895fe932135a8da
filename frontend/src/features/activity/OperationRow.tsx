import { useAgent } from "@/state/agents";
import { readableSummary, reversal } from "@/state/operationFacts";
import { undoOperation } from "@/state/operations";
import { useSettings } from "@/state/queries";
import { href } from "@/state/route";
import { Button } from "@/ui/Button";
import { FilesByRoot } from "@/ui/FilesByRoot";
import { formatTime } from "@/ui/format";
import { Badge } from "@/ui/labels";
import { Problem } from "@/ui/Problem";
import { Warnings } from "@/ui/Warnings";
import type { Operation } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import {
  ArrowDownFromLine,
  ArrowDownToLine,
  ArrowUpToLine,
  ChevronRight,
  Combine,
  Eraser,
  FolderOutput,
  GitMerge,
  GitPullRequestArrow,
  History,
  PlaneLanding,
  Redo2,
  Rewind,
  RotateCcw,
  Trash2,
  Trophy,
  Undo2,
  type LucideIcon,
} from "lucide-react";
import { useRef, useState } from "react";
import { describeExpiry, describeReach } from "./wording";

const icons: Record<string, LucideIcon> = {
  apply: ArrowDownToLine,
  resolve: GitMerge,
  promote: ArrowUpToLine,
  demote: ArrowDownFromLine,
  move: FolderOutput,
  rewind: Rewind,
  revert: Eraser,
  update: GitPullRequestArrow,
  discard: Trash2,
  restore: RotateCcw,
  merge: Combine,
  land: PlaneLanding,
  pick: Trophy,
  undo: Undo2,
};
const states = { open: "In progress", done: "Expired", undone: "Undone", failed: "Failed and rolled back" };
const link = "underline-offset-2 hover:text-ink hover:underline";

export function OperationRow({ operation }: { operation: Operation }) {
  const { kind, state, warnings, expired, createdAt } = operation;
  const agent = useAgent(operation.agent);
  const retentionDays = useSettings().data?.snapshotRetentionDays;
  const [open, setOpen] = useState(false);
  const undo = useMutation({ mutationFn: () => undoOperation(operation) });
  const row = useRef<HTMLLIElement>(null);
  const takeBack = () => {
    row.current?.focus(); // the button is about to go
    undo.mutate();
  };
  const Icon = icons[kind] ?? History;
  const summary = readableSummary(operation);
  const reach = describeReach(operation);
  const undoable = state === "done" && !expired;
  const reverse = reversal(operation);
  return (
    <li
      ref={row}
      tabIndex={-1}
      className="grid grid-cols-[auto_minmax(0,1fr)_auto] items-center gap-x-3 px-3.5 py-2.5 -outline-offset-2"
    >
      <span
        role="img"
        aria-label={kind}
        title={kind}
        className="grid size-7 place-items-center rounded-md bg-hover text-soft"
      >
        <Icon />
      </span>
      <div>
        <p className={clsx("wrap-anywhere", undoable ? "font-medium" : "text-soft")}>{summary}</p>
        <div className="flex gap-1.5 text-small whitespace-nowrap text-faint">
          <time dateTime={createdAt} title={formatTime(createdAt)}>
            {new Date(createdAt).toLocaleTimeString(undefined, { timeStyle: "short" })}
          </time>
          {agent && "·"}
          {agent && (
            <a
              href={href({ screen: "agent", id: agent.id })}
              title="Open the agent"
              dir="auto"
              className={`truncate ${link}`}
            >
              {summary.includes(`“${agent.title}”`) ? "Open the agent" : agent.title}
            </a>
          )}
          {reach && "·"}
          {reach && (
            <button
              type="button"
              aria-expanded={open}
              className={`flex items-center gap-0.5 ${link}`}
              onClick={() => setOpen(!open)}
            >
              {reach}
              <ChevronRight className={clsx("size-3", open && "rotate-90")} />
            </button>
          )}
        </div>
      </div>
      {undoable ? (
        <Button small icon={reverse === "Redo" ? Redo2 : Undo2} busy={undo.isPending} onClick={takeBack}>
          {undo.isPending ? `${reverse}ing…` : reverse}
        </Button>
      ) : (
        <Badge>{states[state]}</Badge>
      )}
      <div className="col-span-2 col-start-2 mt-2 space-y-2 text-small empty:hidden">
        {state === "done" && expired && <p className="text-faint">{describeExpiry(retentionDays)}</p>}
        <Warnings warnings={warnings} />
        {open && <Touched operation={operation} />}
        <Problem error={undo.error} />
      </div>
    </li>
  );
}

function Touched({ operation: { files, fileCount, touched = [] } }: { operation: Operation }) {
  return (
    <>
      {touched.length > 0 && (
        <div role="group" aria-label="Other changes" className="space-y-0.5 text-soft wrap-anywhere">
          {touched.map((sentence, index) => (
            <p key={index}>{sentence}</p>
          ))}
        </div>
      )}
      {fileCount > 0 && <FilesByRoot label="Files" files={files} total={fileCount} />}
    </>
  );
}
