import { usePreferences } from "@/state/preferences";
import { count } from "@/ui/format";
import { isPlain } from "@/ui/typing";
import clsx from "clsx";
import { Check, ListFilter } from "lucide-react";
import { useLayoutEffect, useRef, type KeyboardEvent } from "react";
import type { DrawnFile } from "./drawnFiles";
import { ApplyMark, RemarkCount } from "./FileHeader";
import { FileTree } from "./FileTree";
import { usePane } from "./pane";

/** Fewer files than this are quicker to read than to filter, so the box waits to be asked for. */
const manyFiles = 6;

interface FilePanelProps {
  /** Goes up each time that the filter is asked for, and back to 0 when it is left. */
  filterCalls: number;
  onFilterLeft: () => void;
}

/** The tree and its filter: above the diffs, or beside them in a wide pane. */
export function FilePanel({ filterCalls, onFilterLeft }: FilePanelProps) {
  const pane = usePane();
  const { agent, allFiles, files, filter, setFilter } = pane;
  const wanted = usePreferences((preferences) => preferences.showFileList);
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (filterCalls === 0) return;
    field.current?.focus();
    field.current?.select();
  }, [filterCalls]);

  const filtering = filter !== "" || filterCalls > 0;
  const grouped = agent.checkouts.length > 1;
  const useful = wanted && (allFiles.length > 1 || (grouped && allFiles.length > 0));
  if (!useful && !filtering) return null;

  const open = (file: DrawnFile) => {
    pane.fold([file], false);
    pane.moveTo({ fileId: file.id }, "top");
    pane.focusDiffs();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (!isPlain(event.nativeEvent) || !["Escape", "Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    pane.focusDiffs();
    if (event.key === "Escape") setFilter("");
    else if (files[0]) open(files[0]);
  };
  return (
    // In a short tile it gives up its room before the diffs do.
    <nav
      aria-label="Changed files"
      className="flex min-h-9 shrink-100 flex-col overflow-hidden border-t @3xl:w-72 @3xl:flex-none @3xl:border-r"
    >
      {(filtering || allFiles.length >= manyFiles) && (
        <label className="mx-2 mt-1.5 flex h-7 flex-none items-center gap-2 rounded-md border px-2 -outline-offset-1 outline-accent focus-within:outline-2">
          <ListFilter className="text-faint" />
          <input
            ref={field}
            aria-label="Filter the changed files"
            placeholder="Filter files"
            dir="auto"
            spellCheck={false}
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
            onKeyDown={onKeyDown}
            onBlur={onFilterLeft}
            className="min-w-0 flex-1 outline-none"
          />
          {filter && <span className="flex-none text-small text-faint">{count(files.length, "match", "matches")}</span>}
        </label>
      )}
      {wanted && files.length > 0 && (
        <FileTree
          label="Files"
          checkouts={agent.checkouts}
          files={files}
          current={pane.current}
          choice={pane.choice}
          onChoose={pane.chooseFiles}
          onOpen={open}
          marks={({ id }) => (
            <>
              <ApplyMark state={pane.applyStates.get(id)} />
              <RemarkCount remarks={pane.remarksIn.get(id)?.length ?? 0} />
              {pane.viewedIds.has(id) && <Check role="img" aria-label="viewed" className="text-done" />}
            </>
          )}
          className={clsx("@3xl:max-h-none", grouped ? "max-h-[min(278px,31vh)]" : "max-h-[min(174px,20vh)]")}
        />
      )}
    </nav>
  );
}
