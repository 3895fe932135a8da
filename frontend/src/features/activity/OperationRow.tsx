import { useAgent } from "@/state/agents";
import { href } from "@/state/route";
import { undoOperation } from "@/state/operations";
import { Button } from "@/ui/Button";
import { count, formatTime } from "@/ui/format";
import { Badge } from "@/ui/labels";
import { Output } from "@/ui/Output";
import { Problem } from "@/ui/Problem";
import type { Operation } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { ArrowDownToLine, GitMerge, History, Undo2, type LucideIcon } from "lucide-react";
import { useState } from "react";

const icons: Record<string, LucideIcon> = { apply: ArrowDownToLine, resolve: GitMerge, undo: Undo2 };
const states = { open: "In progress", undone: "Undone", failed: "Failed and rolled back" };

function listFiles({ files, fileCount }: Operation): string {
  const lines = files.map(({ status, path }) => `${status.padEnd(9)}${path}`);
  return [...lines, ...(fileCount > files.length ? [`and ${fileCount - files.length} more`] : [])].join("\n");
}

export function OperationRow({ operation }: { operation: Operation }) {
  const { kind, state, summary, fileCount, warnings, createdAt } = operation;
  const agent = useAgent(operation.agent);
  const [showFiles, setShowFiles] = useState(false);
  const undo = useMutation({ mutationFn: () => undoOperation(operation) });
  const Icon = icons[kind] ?? History;
  const link = "underline-offset-2 hover:text-ink hover:underline";
  return (
    <li className="flex items-start gap-2.5 px-3.5 py-2.5">
      <Icon className="mt-[3px] text-faint" />
      <div className="min-w-0 flex-1 space-y-1 wrap-anywhere">
        <p className={state === "done" ? "font-medium" : "text-soft"}>{summary}</p>
        <div className="flex gap-1.5 text-small whitespace-nowrap text-faint">
          <time dateTime={createdAt}>{formatTime(createdAt)}</time>·
          <button type="button" aria-expanded={showFiles} className={link} onClick={() => setShowFiles(!showFiles)}>
            {count(fileCount, "file")}
          </button>
          {agent && "·"}
          {agent && (
            <a href={href({ screen: "agent", id: agent.id })} className={`truncate ${link}`}>
              Open the agent
            </a>
          )}
        </div>
        {warnings?.map((warning) => (
          <p key={warning} className="text-small text-needs-you">
            {warning}
          </p>
        ))}
        {showFiles && <Output label="Files" text={listFiles(operation)} />}
        <Problem error={undo.error} />
      </div>
      {state === "done" ? (
        <Button small icon={Undo2} disabled={undo.isPending} onClick={() => undo.mutate()}>
          Undo
        </Button>
      ) : (
        <Badge>{states[state]}</Badge>
      )}
    </li>
  );
}
