import { useConflictingApply } from "@/state/conflicts";
import { applyAgent, resolveConflicts, usePendingAction } from "@/state/operations";
import { useApplyPreview } from "@/state/queries";
import { navigate } from "@/state/route";
import { Button, IconButton } from "@/ui/Button";
import { Empty, Loading } from "@/ui/Empty";
import { count } from "@/ui/format";
import { Problem } from "@/ui/Problem";
import { fileId, rootNames } from "@/ui/roots";
import { Warnings } from "@/ui/Warnings";
import type { Agent, Apply, ApplyPreview, Conflict } from "@sdk";
import { ArrowLeft, CircleCheck } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { ConflictCard } from "./ConflictCard";
import { cleanFiles, narrowed, pick, sideOf, type Picks, type Side } from "./sides";
import { WaysOn } from "./WaysOn";

const pageSize = 40;

export function ConflictScreen({ agent }: { agent: Agent }) {
  const files = useConflictingApply((applies) => applies[agent.id]);
  const { data, error, isFetchedAfterMount, refetch } = useApplyPreview(agent, true);
  const preview = isFetchedAfterMount && data && !error ? narrowed(data, files) : undefined;
  const pending = usePendingAction(agent.id) !== undefined;
  const [picks, setPicks] = useState<Picks>(new Map());
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);

  const leave = () => navigate({ screen: "agent", id: agent.id });
  const finish = async (action: Promise<boolean>) => {
    if (!(await action)) await refetch();
    else if (heading.current) leave(); // unless the user has left meanwhile
  };
  const apply = (settled: Apply) => void finish(applyAgent(agent, { ...settled, files }));

  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <header className="pane-header pl-2">
        <IconButton icon={ArrowLeft} label="Back to the agent" onClick={leave} />
        <h1 ref={heading} tabIndex={-1} className="flex-none text-prose font-semibold outline-none">
          Conflicts
        </h1>
        <span className="truncate text-small text-faint">
          Applying {files && `${count(files.length, "chosen file")} of `}“<bdi>{agent.title}</bdi>”
        </span>
      </header>
      {error && (
        <div className="mx-auto w-full max-w-6xl p-6">
          <Problem error={error} onRetry={() => void refetch()} />
        </div>
      )}
      {!preview && !error && <Loading label="Loading the conflicts" />}
      {preview?.conflicts.length === 0 && (
        <Empty
          icon={CircleCheck}
          title="No conflicts now"
          action={
            preview.files.length > 0 ? (
              <Button look="primary" busy={pending} onClick={() => apply({})}>
                Apply {count(preview.files.length, "file")}
              </Button>
            ) : (
              <Button onClick={leave}>Back to the agent</Button>
            )
          }
        >
          {preview.files.length > 0 ? "The agent’s changes merge with yours." : "There is nothing new to apply."}
        </Empty>
      )}
      {preview && preview.conflicts.length > 0 && (
        <Conflicts
          agent={agent}
          preview={preview}
          picks={picks}
          onPick={(conflicts, side) => setPicks(pick(picks, conflicts, side))}
          onApply={apply}
          onAsk={() => void finish(resolveConflicts(agent))}
        />
      )}
    </div>
  );
}

interface ConflictsProps {
  agent: Agent;
  preview: ApplyPreview;
  picks: Picks;
  onPick: (conflicts: Conflict[], side: Side) => void;
  onApply: (apply: Apply) => void;
  onAsk: () => void;
}

function Conflicts({ agent, preview, picks, onPick, onApply, onAsk }: ConflictsProps) {
  const { conflicts, warnings } = preview;
  const [shown, setShown] = useState(pageSize);
  const names = rootNames(agent.checkouts.map(({ root }) => root));
  const clean = cleanFiles(preview);
  return (
    <>
      <div className="flex-none border-b">
        <div className="mx-auto max-w-6xl space-y-3 px-6 py-4">
          <div>
            <h2 className="text-[15px] font-semibold">
              {count(conflicts.length, "file conflicts", "files conflict")} with your main checkout
            </h2>
            <p className="text-soft">
              Nothing was applied, and your files are as they were.
              {clean > 0 && ` ${count(clean, "other file merges", "other files merge")} cleanly and will come along.`}
            </p>
          </div>
          <WaysOn agent={agent} conflicts={conflicts} picks={picks} onApply={onApply} onAsk={onAsk} />
        </div>
      </div>
      <div className="flex-1 overflow-y-auto">
        <div className="mx-auto max-w-6xl space-y-3 px-6 pt-4 pb-24">
          <Warnings warnings={warnings} />
          {conflicts.length > 1 && (
            <div className="flex items-center justify-end gap-1.5">
              <span className="text-small text-faint">For every file:</span>
              <Button small onClick={() => onPick(conflicts, "yours")}>
                Keep yours
              </Button>
              <Button small onClick={() => onPick(conflicts, "agent")}>
                Take the agent’s
              </Button>
            </div>
          )}
          {conflicts.slice(0, shown).map((conflict) => (
            <ConflictCard
              key={fileId(conflict)}
              conflict={conflict}
              rootName={names.size > 1 ? names.get(conflict.root) : undefined}
              side={sideOf(picks, conflict)}
              onPick={(side) => onPick([conflict], side)}
            />
          ))}
          {conflicts.length > shown && (
            <Button onClick={() => setShown(shown + pageSize)}>Show more ({conflicts.length - shown} left)</Button>
          )}
        </div>
      </div>
    </>
  );
}
