import { changedFiles, hasWorktree, isInTurn } from "@/state/agentFacts";
import { prefer, usePreferences } from "@/state/preferences";
import { Button, IconButton } from "@/ui/Button";
import { Empty, Loading } from "@/ui/Empty";
import { count } from "@/ui/format";
import { LineCounts } from "@/ui/labels";
import { Picker, type Choice } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import type { Agent, Scope, Skipped } from "@sdk";
import { Columns2, FileDiff, List, Rows2 } from "lucide-react";
import { useState } from "react";
import { ApplyButton } from "./ApplyButton";
import { CommitButton } from "./CommitButton";
import { Diffs } from "./Diffs";
import { useReview } from "./useReview";

const scopes: Choice<Scope>[] = [
  { value: "all", label: "All changes", detail: "Since the agent started, committed or not." },
  { value: "turn", label: "Latest turn", detail: "Since your last message." },
  { value: "uncommitted", label: "Uncommitted", detail: "What a commit would include." },
];

const emptyTitles: Record<Scope, string> = {
  all: "No changes",
  turn: "No changes in the latest turn",
  uncommitted: "Nothing is uncommitted",
};

export default function ChangesPane({ agent }: { agent: Agent }) {
  const [scope, setScope] = useState<Scope>("all");
  const { review, error, refetch, request } = useReview(agent, scope);
  const files = review?.files ?? [];
  const total = (side: "added" | "removed") => files.reduce((sum, { change }) => sum + change[side], 0);
  // An agent that has taken back work it had applied shows no changes, and still has something to apply.
  const untouched = changedFiles(agent) === 0 && files.length === 0 && agent.turns <= 1;
  const empty = review ? files.length === 0 : agent.checkouts.length === 0;

  return (
    <>
      <header className="pane-header pr-2">
        <h2 className="flex flex-1 items-center gap-1.5 font-semibold">
          Changes{" "}
          {files.length > 0 && (
            <span className="rounded-full bg-selected px-1.5 text-small font-medium">{files.length}</span>
          )}
        </h2>
        {files.length > 0 && <ViewButtons withList={files.length > 1} />}
      </header>
      <div className="flex h-[46px] flex-none items-center gap-2 pr-3 pl-2">
        <Picker name="Scope" value={scope} choices={scopes} onChange={setScope} />
        {files.length > 0 && <LineCounts added={total("added")} removed={total("removed")} />}
        <div className="flex-1" />
        <CommitButton agent={agent} disabled={empty && scope !== "turn"} />
        {hasWorktree(agent) && <ApplyButton agent={agent} disabled={untouched} />}
      </div>
      {error && (
        <div className="px-3 pb-3">
          <Problem
            error={error}
            action={
              <Button small onClick={() => void refetch()}>
                Try again
              </Button>
            }
          />
        </div>
      )}
      {review && <SkippedPaths skipped={review.skipped} />}
      {files.length > 0 && <Diffs key={scope} files={files} onRequest={request} />}
      {empty && (
        <Empty icon={FileDiff} title={emptyTitles[scope]}>
          {isInTurn(agent) && "Files appear here as the agent edits them."}
        </Empty>
      )}
      {!review && !empty && !error && <Loading label="Loading the changes" />}
    </>
  );
}

function ViewButtons({ withList }: { withList: boolean }) {
  const { diffStyle, showFileList } = usePreferences();
  return (
    <div className="flex items-center gap-0.5">
      {withList && (
        <IconButton
          className="mr-2"
          icon={List}
          label="File list"
          aria-pressed={showFileList}
          onClick={() => prefer({ showFileList: !showFileList })}
        />
      )}
      <IconButton
        icon={Rows2}
        label="Unified"
        aria-pressed={diffStyle === "unified"}
        onClick={() => prefer({ diffStyle: "unified" })}
      />
      <IconButton
        icon={Columns2}
        label="Split"
        aria-pressed={diffStyle === "split"}
        onClick={() => prefer({ diffStyle: "split" })}
      />
    </div>
  );
}

function SkippedPaths({ skipped }: { skipped: Skipped[] }) {
  if (skipped.length === 0) return null;
  return (
    <details className="flex-none border-t bg-needs-you-wash px-4 py-1.5 text-small">
      <summary className="cursor-pointer">{count(skipped.length, "path")} left out of this diff and of Apply</summary>
      <ul tabIndex={0} className="mt-1 max-h-32 overflow-y-auto wrap-anywhere">
        {skipped.map(({ root, path, reason }) => (
          <li key={root + path}>
            <code>{path}</code> <span className="text-soft">{reason}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
