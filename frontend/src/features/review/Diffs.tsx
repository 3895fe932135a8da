import { usePreferences } from "@/state/preferences";
import { Button } from "@/ui/Button";
import { FileStatusIcon } from "@/ui/FileStatusIcon";
import { Badge } from "@/ui/labels";
import { rootNames } from "@/ui/roots";
import type { Agent } from "@sdk";
import { CodeView, type CodeViewHandle } from "@pierre/diffs/react";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import type { ApplyState } from "./applyStates";
import { ChosenFiles } from "./ChosenFiles";
import { diffOptions, fileHeaderHeight } from "./diffOptions";
import { FileLabel } from "./FileLabel";
import { FileList } from "./FileList";
import type { ReviewFile } from "./loadReview";
import { hasLines } from "./patches";
import type { Applying } from "./useApplying";

interface DiffsProps {
  agent: Agent;
  files: ReviewFile[];
  /** Set while files can be chosen for an apply. */
  applying: Applying | undefined;
  onRequest: (id: string) => void;
}

/** The list of files and their diffs. Scroll position and collapsed files last through updates. */
export function Diffs({ agent, files, applying, onRequest }: DiffsProps) {
  const diffStyle = usePreferences((preferences) => preferences.diffStyle);
  const showFileList = usePreferences((preferences) => preferences.showFileList);
  const viewer = useRef<CodeViewHandle<undefined, undefined>>(null);
  const [collapsed, setCollapsed] = useState<Record<string, boolean>>({});
  const options = useMemo(() => ({ ...diffOptions, diffStyle }), [diffStyle]);
  const byId = useMemo(() => new Map(files.map((file) => [file.id, file])), [files]);
  const items = useMemo(
    () =>
      files.map(({ id, diff, part, version }) => {
        const closed = !part || collapsed[id] === true;
        return { id, type: "diff" as const, fileDiff: diff, collapsed: closed, version: version * 2 + Number(closed) };
      }),
    [files, collapsed],
  );

  const names = rootNames(agent.checkouts.map(({ root }) => root));

  const jumpTo = (id: string) => {
    setCollapsed({ ...collapsed, [id]: false });
    viewer.current?.scrollTo({ type: "item", id, align: "start", behavior: "instant" });
  };
  const renderHeader = ({ id }: { id: string }) => {
    const file = byId.get(id);
    const toggle = () => setCollapsed((all) => ({ ...all, [id]: !all[id] }));
    return (
      file && (
        <FileHeader
          file={file}
          rootName={names.size > 1 ? names.get(file.change.root) : undefined}
          state={applying?.states.get(id)}
          open={!collapsed[id]}
          onToggle={toggle}
          onRequest={() => onRequest(id)}
        />
      )
    );
  };

  return (
    <>
      {showFileList && (files.length > 1 || names.size > 1) && (
        <FileList checkouts={agent.checkouts} files={files} applying={applying} onPick={jumpTo} />
      )}
      {applying && <ChosenFiles agent={agent} applying={applying} />}
      <div role="group" aria-label="Diffs" className="min-h-0 flex-1 border-t">
        <CodeView
          ref={viewer}
          items={items}
          options={options}
          renderCustomHeader={renderHeader}
          className="h-full overflow-y-auto"
        />
      </div>
    </>
  );
}

interface FileHeaderProps {
  file: ReviewFile;
  rootName: string | undefined;
  state: ApplyState | undefined;
  open: boolean;
  onToggle: () => void;
  onRequest: () => void;
}

function FileHeader({ file: { change, part, deferred }, rootName, state, open, onToggle, onRequest }: FileHeaderProps) {
  const frame = "flex w-full items-center gap-2 border-b bg-inset px-4 font-sans text-ink";
  const style = { height: fileHeaderHeight };
  if (part) {
    return (
      <button
        type="button"
        aria-expanded={open}
        onClick={onToggle}
        className={`${frame} -outline-offset-2 hover:bg-hover`}
        style={style}
      >
        <ChevronRight className={clsx("text-faint", open && "rotate-90")} />
        {rootName && <Badge>{rootName}</Badge>}
        <FileLabel change={change} state={state} notes={change.status === "deleted" ? ["deleted"] : []} />
      </button>
    );
  }
  return (
    <div className={frame} style={style}>
      <FileStatusIcon status={change.status} />
      {rootName && <Badge>{rootName}</Badge>}
      <FileLabel change={change} state={state} notes={hasLines(change) && !deferred ? ["lines cannot be shown"] : []} />
      {deferred && (
        <Button small aria-label={`Show large diff of ${change.path}`} onClick={onRequest}>
          Show large diff
        </Button>
      )}
    </div>
  );
}
