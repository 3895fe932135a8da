import { usePendingAction } from "@/state/operations";
import { ThreadCard } from "@/state/ThreadCard";
import { Button, IconButton, onSingleClick } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { count } from "@/ui/format";
import { LevelIcon } from "@/ui/StatusIcon";
import { ArrowDownToLine, ArrowUpToLine, Undo2 } from "lucide-react";
import { hasHunk } from "./choice";
import type { Spot } from "./cursor";
import type { DrawnFile } from "./drawnFiles";
import { isImage, sizeChange } from "./fileNotes";
import type { Bar } from "./hunks";
import { ImageDiff } from "./ImageDiff";
import { usePane } from "./pane";
import { isTooLarge } from "@/ui/patches";
import { RemarkCard } from "./RemarkCard";
import { isUnder } from "./remarks";
import { bottomOfGap, contextStep, topOfGap } from "./useExpansion";

/** The viewer leaves room in the last column only. This reaches back across the others: WebKit drops a negative margin here. */
const fullWidth = "w-[100cqw] self-end bg-page";

/** What is drawn under a line, or above a file's first. */
export function Insets({ fileId, spot }: { fileId: string; spot: Spot }) {
  const { agent, byId, remarksIn, threadsIn } = usePane();
  const file = byId.get(fileId);
  if (!file) return null;
  const atTop = spot.number === 0;
  const remarks = (remarksIn.get(fileId) ?? []).filter((remark) => isUnder(remark, atTop ? undefined : spot));
  const threads = (threadsIn.get(fileId) ?? []).filter((placed) => isUnder(placed, atTop ? undefined : spot));
  const bar = spot.side === "new" ? file.bars.find(({ after }) => after === spot.number) : undefined;
  return (
    <div className="flex flex-col font-sans text-base contain-inline-size">
      {atTop && (
        <div className={fullWidth}>
          <FileTop file={file} />
        </div>
      )}
      {remarks.length + threads.length > 0 && (
        <div className={atTop ? `${fullWidth} space-y-2 px-4 py-2` : "space-y-2 py-2 pr-4 pl-3.5"}>
          {threads.map(({ publication, thread }) => (
            <ThreadCard
              key={thread.id}
              agent={agent}
              publication={publication}
              thread={thread}
              inDiff={atTop ? "file" : "line"}
            />
          ))}
          {remarks.map((remark) => (
            <RemarkCard key={remark.id} remark={remark} />
          ))}
        </div>
      )}
      {bar && <HunkBar file={file} bar={bar} />}
    </div>
  );
}

function FileTop({ file }: { file: DrawnFile }) {
  const { agent, ranges } = usePane();
  const { change, deferred, warnings } = file;
  const range = ranges.find(({ root }) => root === change.root);
  if (isImage(change) && range) return <ImageDiff agentId={agent.id} range={range} change={change} />;
  if (deferred) return <HeldBack file={file} />;
  return warnings.map((warning) => (
    <p key={warning} className="flex gap-2 bg-needs-you-wash px-4 py-1 text-small">
      <LevelIcon level="warning" className="mt-0.5" />
      {warning}
    </p>
  ));
}

function HeldBack({ file }: { file: DrawnFile }) {
  const { requested, requestLarge, openInIde, focusDiffs, error } = usePane();
  const { id, change } = file;
  const tooLarge = isTooLarge(change);
  const loading = requested.has(id) && !error;
  const show = () => {
    requestLarge(id);
    focusDiffs();
  };
  return (
    <div className="flex items-center gap-3 border-b px-4 py-2.5">
      <p className="min-w-0 flex-1 text-small text-soft">
        {tooLarge ? "Too large to show here" : "Held back to keep the pane quick"}:{" "}
        {count(change.added + change.removed, "changed line")}, {sizeChange(change)}.
      </p>
      {!tooLarge && (
        <Button small aria-label={`Show large diff of ${change.path}`} busy={loading} onClick={show}>
          {loading ? "Loading…" : "Show large diff"}
        </Button>
      )}
      {tooLarge && change.status !== "deleted" && (
        <Button small onClick={() => openInIde(file)}>
          Open in IDE
        </Button>
      )}
    </div>
  );
}

function HunkBar({ file, bar: { hunk: index, hidden } }: { file: DrawnFile; bar: Bar }) {
  const pane = usePane();
  const pending = usePendingAction(pane.agent.id);
  const hunk = file.hunks[index ?? -1];
  const length = hidden ? hidden[1] - hidden[0] + 1 : 0;
  const andRefocus = (run: () => void) => () => {
    run();
    pane.focusDiffs();
  };
  return (
    <div
      role="group"
      aria-label={index === undefined ? "End of the file" : `Hunk ${index + 1} of ${file.change.path}`}
      className={`${fullWidth} flex h-7 items-center gap-0.5 px-2 text-small text-faint *:font-normal`}
    >
      {hidden && (
        <>
          <Button
            small
            look="quiet"
            title="Show them all"
            className="text-faint!"
            onClick={andRefocus(() => pane.expand(file, hidden))}
          >
            {length === Infinity ? (
              "Rest of the file"
            ) : (
              <span>
                {length.toLocaleString("en-GB")} <span className="@max-sm:hidden">unchanged</span>{" "}
                {length === 1 ? "line" : "lines"}
              </span>
            )}
          </Button>
          {length > contextStep && index !== 0 && (
            <IconButton
              small
              icon={ArrowDownToLine}
              label={`Show ${contextStep} more lines below`}
              onClick={andRefocus(() => pane.expand(file, topOfGap(hidden)))}
            />
          )}
          {length > contextStep && hunk && (
            <IconButton
              small
              icon={ArrowUpToLine}
              label={`Show ${contextStep} more lines above`}
              onClick={andRefocus(() => pane.expand(file, bottomOfGap(hidden)))}
            />
          )}
        </>
      )}
      <span className="min-w-0 flex-1 truncate px-1 font-mono text-tiny @max-md:invisible">
        {hidden && hunk?.heading}
      </span>
      {hunk && pane.canChooseHunks(file) && (
        <Checkbox
          label="Choose this hunk to commit"
          className="hover:text-ink"
          checked={hasHunk(pane.choice, file, hunk)}
          onChange={() => pane.chooseHunk(file, index)}
        >
          Choose
        </Checkbox>
      )}
      {hunk && (
        <Button
          small
          look="quiet"
          icon={Undo2}
          className="text-faint!"
          busy={pending !== undefined}
          onClick={onSingleClick(andRefocus(() => pane.revert(file, index)))}
        >
          Revert hunk
        </Button>
      )}
    </div>
  );
}
