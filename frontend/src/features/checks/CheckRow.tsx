import { CheckLog } from "@/state/CheckLog";
import { checkOutcome, checkStatus, hasFailed } from "@/state/checks";
import { IconButton } from "@/ui/Button";
import { formatDuration, formatTime, listed } from "@/ui/format";
import { Badge } from "@/ui/labels";
import { Message } from "@/ui/Message";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Check } from "@sdk";
import clsx from "clsx";
import { ChevronRight, Play } from "lucide-react";
import { useState } from "react";

interface CheckRowProps {
  agentId: string;
  check: Check;
  /** Given where there are several roots. */
  rootName?: string;
  shown: boolean;
  /** Absent while it cannot be run. */
  onRun?: () => void;
}

export function CheckRow({ agentId, check, rootName, shown, onRun }: CheckRowProps) {
  const { id, name, command, stale, note, writes, startedAt, durationMs, tree } = check;
  const failing = hasFailed(check) && !stale;
  const [chosen, choose] = useState<boolean>();
  const open = chosen ?? failing;
  return (
    <li aria-label={rootName ? `${name} in ${rootName}` : name}>
      <div className="flex items-center pr-1.5">
        <button
          type="button"
          aria-expanded={open}
          className="flex h-9 min-w-0 flex-1 items-center gap-2 rounded-lg pr-1.5 pl-2 text-left -outline-offset-2"
          onClick={() => choose(!open)}
        >
          <ChevronRight className={clsx("text-faint", open && "rotate-90")} />
          <span aria-hidden className="flex">
            <StatusIcon status={checkStatus(check)} muted={stale} />
          </span>
          <span className="max-w-1/2 flex-none truncate font-medium">{name}</span>
          {rootName && <Badge>{rootName}</Badge>}
          <code className="min-w-0 flex-1 truncate text-small text-faint">{!open && command}</code>
          <span className={clsx("truncate", failing ? "text-failed" : "text-soft")}>{checkOutcome(check)}</span>
        </button>
        <IconButton small icon={Play} label={`Run ${name}`} disabled={!onRun} onClick={onRun} />
      </div>
      {open && (
        <div className="space-y-2 px-3 pb-3">
          <p className="font-mono text-small whitespace-pre-wrap wrap-anywhere">
            <span className="text-faint select-none">$ </span>
            {command}
          </p>
          {id && <CheckLog key={id} agentId={agentId} check={check} follow={shown} />}
          {id && note && (
            <p className="text-soft wrap-anywhere">
              <Message text={note} />
            </p>
          )}
          {writes && (
            <p className="text-soft wrap-anywhere">
              The checks write {listed(writes)}, which shows among the agent’s changes. Have git ignore it.
            </p>
          )}
          {startedAt && (
            <p className="text-small text-faint">
              {formatTime(startedAt)}
              {durationMs !== undefined && ` · ${formatDuration(durationMs)}`}
              {tree && (
                <>
                  {" · tree "}
                  <code title={tree}>{tree.slice(0, 7)}</code>
                </>
              )}
            </p>
          )}
        </div>
      )}
    </li>
  );
}
