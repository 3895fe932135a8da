import { isInTurn } from "@/state/agentFacts";
import { usePreferences } from "@/state/preferences";
import { Button } from "@/ui/Button";
import { Empty, Loading } from "@/ui/Empty";
import type { SelectedLineRange } from "@pierre/diffs";
import { CodeView, type CodeViewReactOptions } from "@pierre/diffs/react";
import clsx from "clsx";
import { FileDiff, ListFilter, Unplug } from "lucide-react";
import { useLayoutEffect, useMemo, useRef, type Ref, type RefObject } from "react";
import { describeRange, indexOf, rangeOf, spotOf, type Cursor } from "./cursor";
import { diffOptions } from "@/ui/diffOptions";
import { itemOf, sideOf, topOf, viewerSides, type DrawnFile } from "./drawnFiles";
import { FileHeader } from "./FileHeader";
import { Insets } from "./Insets";
import { usePane, type Pane } from "./pane";
import { OtherRemarks } from "./RemarkCard";
import { emptyReasons, emptyTitle } from "./view";
import type { Viewer } from "./viewer";

/** The one element that holds the keyboard's focus for all the diffs, whatever the viewer adds and removes. */
export function Diffs({ ref, viewer }: { ref: Ref<HTMLDivElement>; viewer: RefObject<Viewer | null> }) {
  const pane = usePane();
  const { files, cursor } = pane;
  return (
    <div
      ref={ref}
      role="group"
      aria-label="Diffs"
      tabIndex={0}
      className={clsx(
        "relative flex min-h-0 min-w-0 grow basis-56 flex-col border-t -outline-offset-2",
        "[--cursor-wash:0%] [--cursor:var(--color-line-strong)] focus-within:[--cursor-wash:9%] focus-within:[--cursor:var(--color-working)]",
        (cursor ?? files.length === 0) && "outline-none",
      )}
      onFocus={({ target }) => target === viewer.current?.getInstance()?.getContainerElement() && pane.focusDiffs()}
      onWheel={pane.noteScroll}
      onPointerDown={pane.noteScroll}
    >
      {files.length > 0 ? <FileDiffs viewer={viewer} /> : <NoDiffs />}
      <p aria-live="polite" className="sr-only">
        {cursor && spoken(pane.byId.get(cursor.fileId), cursor)}
      </p>
    </div>
  );
}

function NoDiffs() {
  const { agent, view, loaded, error, unreachable, reread, allFiles, setFilter } = usePane();
  if (!loaded && unreachable) {
    return (
      <Empty
        icon={Unplug}
        title="Waiting for the daemon"
        action={<Button onClick={() => void reread()}>Try again</Button>}
      >
        The changes show as soon as it answers.
      </Empty>
    );
  }
  if (!loaded && agent.checkouts.length > 0) return !error && <Loading label="Loading the changes" />;
  return (
    <div className="flex min-h-0 flex-1 flex-col overflow-y-auto *:first:h-auto">
      {allFiles.length > 0 ? (
        <Empty
          icon={ListFilter}
          title="No changed file matches"
          action={<Button onClick={() => setFilter("")}>Clear the filter</Button>}
        />
      ) : (
        <Empty icon={FileDiff} title={emptyTitle(view)}>
          {isInTurn(agent) && !view.turn ? "Files appear here as the agent edits them." : emptyReasons[view.scope]}
        </Empty>
      )}
      <OtherRemarks />
    </div>
  );
}

const renderHeader = ({ id }: { id: string }) => <FileHeader id={id} />;
const renderFooter = () => <OtherRemarks />;
const renderInsets = (
  annotation: { lineNumber: number; side?: "deletions" | "additions" },
  _: unknown,
  item: { id: string },
) => <Insets fileId={item.id} spot={{ side: sideOf(annotation.side), number: annotation.lineNumber }} />;

function FileDiffs({ viewer }: { viewer: RefObject<Viewer | null> }) {
  const pane = usePane();
  const { files, folded, remarksIn, threadsIn, cursor } = pane;
  const diffStyle = usePreferences((preferences) => preferences.diffStyle);
  const items = useMemo(
    () =>
      files.map((file) => {
        // React knows the rooms by their order, so those being typed in come first, where nothing displaces them.
        const remarks = (remarksIn.get(file.id) ?? []).toSorted((a, b) => Number(!a.draft) - Number(!b.draft));
        const spots = [...remarks, ...(threadsIn.get(file.id) ?? [])].map(({ under }) => under ?? topOf(file));
        return itemOf(file, folded.has(file.id), spots);
      }),
    [files, folded, remarksIn, threadsIn],
  );

  // New options would redraw every file, so their handlers reach the pane through a ref.
  const latest = useRef(pane);
  useLayoutEffect(() => {
    latest.current = pane;
  });
  const options = useMemo((): CodeViewReactOptions<undefined, undefined> => {
    const follow = (range: SelectedLineRange | null, { item }: { item: { id: string } }) =>
      select(latest.current, item.id, range);
    return {
      ...diffOptions,
      diffStyle,
      onLineSelectionStart: follow,
      onLineSelectionChange: follow,
      onLineSelectionEnd: (range, { item }) => commentOn(latest.current, item.id, range),
      onLineClick: (line, { item }) => {
        if (line.numberColumn || !("annotationSide" in line)) return;
        select(latest.current, item.id, { start: line.lineNumber, end: line.lineNumber, side: line.annotationSide });
      },
    };
  }, [diffStyle]);

  const selected = useMemo(() => {
    if (!cursor?.line) return null;
    const { fileId, line, anchor = line } = cursor;
    const range = {
      start: anchor.number,
      side: viewerSides[anchor.side],
      end: line.number,
      endSide: viewerSides[line.side],
    };
    return { id: fileId, range };
  }, [cursor]);

  return (
    <CodeView
      ref={viewer}
      items={items}
      options={options}
      selectedLines={selected}
      onScroll={pane.followScroll}
      renderCustomHeader={renderHeader}
      renderAnnotation={renderInsets}
      renderCodeViewFooter={renderFooter}
      className="@container min-h-0 flex-1 overflow-y-auto outline-none"
    />
  );
}

/** Puts the cursor on lines that the pointer picked. */
function select({ byId, moveTo }: Pane, fileId: string, range: SelectedLineRange | null): Cursor | undefined {
  const lines = byId.get(fileId)?.lines;
  if (!lines || !range) return undefined;
  const spot = (number: number, side: SelectedLineRange["side"]) => {
    const line = lines[indexOf(lines, { side: sideOf(side), number })];
    return line && spotOf(line);
  };
  const cursor = { fileId, anchor: spot(range.start, range.side), line: spot(range.end, range.endSide ?? range.side) };
  moveTo(cursor, "none");
  return cursor;
}

/** The viewer reports a press on the line that is already selected as no range. */
function commentOn(pane: Pane, fileId: string, picked: SelectedLineRange | null): void {
  const cursor = select(pane, fileId, picked) ?? pane.cursor;
  const file = pane.byId.get(fileId);
  const range = file && cursor?.fileId === fileId && rangeOf(file.lines, cursor);
  if (!range) return;
  pane.comments.start(file, range);
  pane.moveTo(cursor, "roomy");
}

function spoken(file: DrawnFile | undefined, cursor: Cursor): string | undefined {
  const line = file?.lines[indexOf(file.lines, cursor.line)];
  const range = file && rangeOf(file.lines, cursor);
  if (!line || !range) return file && `File ${file.change.path}`;
  const kind = line.old && line.new ? "" : line.new ? ", added" : ", removed";
  return `${describeRange(range)}${kind}: ${line.text.slice(0, 200)}`;
}
