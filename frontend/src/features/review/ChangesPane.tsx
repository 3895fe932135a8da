import { changedFiles, isInTurn } from "@/state/agentFacts";
import { prefer, usePreferences } from "@/state/preferences";
import { Button, IconButton } from "@/ui/Button";
import { Empty, Loading } from "@/ui/Empty";
import { LineCounts } from "@/ui/labels";
import { Picker, type Choice } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { asApiError, type Agent, type Scope } from "@sdk";
import { Columns2, FileDiff, List, Rows2 } from "lucide-react";
import { useState } from "react";
import { CommitButton } from "./CommitButton";
import { Diffs } from "./Diffs";
import { NotIsolatedRoots, SkippedPaths } from "./leftOut";
import type { ReviewFile } from "./loadReview";
import { DiscardedNote, RepairNote } from "./noWorktree";
import { PlaceButtons } from "./PlaceButtons";
import { useApplying } from "./useApplying";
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

const noFiles: ReviewFile[] = [];

export default function ChangesPane({ agent }: { agent: Agent }) {
  // Asking for a cleaned-up agent's changes would restore it.
  if (!agent.discarded) return <Changes agent={agent} />;
  return (
    <>
      <header className="pane-header">
        <h2 className="font-semibold">Changes</h2>
      </header>
      <DiscardedNote agent={agent} discarded={agent.discarded} />
    </>
  );
}

function Changes({ agent }: { agent: Agent }) {
  const [scope, setScope] = useState<Scope>("all");
  const { review, error, refetch, request } = useReview(agent, scope);
  const broken = error !== null && asApiError(error).code === "needs_repair";
  const files = (broken ? undefined : review?.files) ?? noFiles;
  const applying = useApplying(agent, scope, files);
  const total = (side: "added" | "removed") => files.reduce((sum, { change }) => sum + change[side], 0);
  // An agent that has taken back work it had applied shows no changes, and still has something to apply.
  const untouched = changedFiles(agent) === 0 && files.length === 0 && agent.turns <= 1;
  const empty = review ? files.length === 0 : agent.checkouts.length === 0;
  const retry = () => void refetch();

  return (
    <>
      <header className="pane-header pr-2">
        <h2 className="flex flex-1 items-center gap-1.5 font-semibold">
          Changes{" "}
          {files.length > 0 && (
            <span className="rounded-full bg-selected px-1.5 text-small font-medium">{files.length}</span>
          )}
        </h2>
        {files.length > 0 && <ViewButtons withList={files.length > 1 || agent.checkouts.length > 1} />}
      </header>
      {broken ? (
        <RepairNote agent={agent} message={error.message} onRetry={retry} />
      ) : (
        <>
          <div className="@container flex h-[46px] flex-none items-center gap-2 pr-3 pl-2">
            <Picker name="Scope" value={scope} choices={scopes} onChange={setScope} />
            {files.length > 0 && (
              <span className="flex @max-[460px]:hidden">
                <LineCounts added={total("added")} removed={total("removed")} />
              </span>
            )}
            <div className="-ml-2 flex-1" />
            <CommitButton agent={agent} disabled={empty && scope !== "turn"} />
            <PlaceButtons agent={agent} untouched={untouched} choosing={Boolean(applying?.chosen.length)} />
          </div>
          {error && (
            <div className="px-3 pb-3">
              <Problem
                error={error}
                action={
                  <Button small onClick={retry}>
                    Try again
                  </Button>
                }
              />
            </div>
          )}
          <NotIsolatedRoots checkouts={agent.checkouts} />
          {review && <SkippedPaths skipped={review.skipped} checkouts={agent.checkouts} />}
          {files.length > 0 && (
            <Diffs key={scope} agent={agent} files={files} applying={applying} onRequest={request} />
          )}
          {empty && (
            <Empty icon={FileDiff} title={emptyTitles[scope]}>
              {isInTurn(agent) && "Files appear here as the agent edits them."}
            </Empty>
          )}
          {!review && !empty && !error && <Loading label="Loading the changes" />}
        </>
      )}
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
