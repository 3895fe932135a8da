import { api } from "@/state/connection";
import { prefer, usePreferences } from "@/state/preferences";
import { IconButton } from "@/ui/Button";
import { diffOptions, fileHeaderHeight, viewerReady } from "@/ui/diffOptions";
import { Empty, Loading } from "@/ui/Empty";
import { FileStatusIcon } from "@/ui/FileStatusIcon";
import { count } from "@/ui/format";
import { Badge, FilePath, LineCounts } from "@/ui/labels";
import { hasLines } from "@/ui/patches";
import { Picker } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { rootName } from "@/ui/roots";
import { Warnings } from "@/ui/Warnings";
import { CodeView, type CodeViewReactOptions } from "@pierre/diffs/react";
import type { Agent } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { ArrowLeftRight, Columns2, Equal, Minus, Plus } from "lucide-react";
import { useMemo, useState } from "react";
import type { Namer } from "./candidates";
import { loadComparison, type ComparedFile } from "./loadComparison";

interface ComparisonProps {
  all: Agent[];
  name: Namer;
}

export default function Comparison({ all, name }: ComparisonProps) {
  const [chosen, setChosen] = useState<string[]>([]);
  const diffStyle = usePreferences((preferences) => preferences.diffStyle);
  const from = all.find(({ id }) => id === chosen[0]) ?? all[0];
  const to = all.find(({ id }) => id === chosen[1]) ?? all.find((agent) => agent !== from);
  if (!from || !to) return <Loading label="Loading the candidates" />;
  const choices = all.map((agent) => ({
    value: agent.id,
    label: name(agent).whole,
    detail: agent.discarded && "Discarded",
  }));
  return (
    <>
      <div className="flex flex-none flex-wrap items-center gap-1.5 border-b px-4 py-2 [&_.lucide-minus]:text-failed [&_.lucide-plus]:text-done">
        <Picker
          outlined
          name="From"
          icon={Minus}
          value={from.id}
          choices={choices}
          onChange={(id) => setChosen([id, id === to.id ? from.id : to.id])}
        />
        <IconButton icon={ArrowLeftRight} label="Swap the two" onClick={() => setChosen([to.id, from.id])} />
        <Picker
          outlined
          name="To"
          icon={Plus}
          value={to.id}
          choices={choices}
          onChange={(id) => setChosen([id === from.id ? to.id : from.id, id])}
        />
        <span className="flex-1" />
        <IconButton
          icon={Columns2}
          label="Side by side"
          aria-pressed={diffStyle === "split"}
          onClick={() => prefer({ diffStyle: diffStyle === "split" ? "unified" : "split" })}
        />
      </div>
      <Differences key={`${from.id} ${to.id}`} from={from} to={to} name={name} diffStyle={diffStyle} />
    </>
  );
}

interface DifferencesProps {
  from: Agent;
  to: Agent;
  name: Namer;
  diffStyle: "split" | "unified";
}

function Differences({ from, to, name, diffStyle }: DifferencesProps) {
  const trees = [from, to].map(({ checkouts }) => checkouts.map(({ changes }) => changes.tree));
  const { data, error, refetch } = useQuery({
    queryKey: ["comparison", from.id, to.id, trees],
    queryFn: async () => (await Promise.all([loadComparison(api(), from.id, to.id), viewerReady]))[0],
    placeholderData: (previous) => previous,
    structuralSharing: false,
    gcTime: 0,
  });
  const files = useMemo(() => new Map(data?.files.map((file) => [file.item.id, file])), [data]);
  const items = useMemo(() => [...files.values()].map(({ item }) => item), [files]);
  const options = useMemo(
    (): CodeViewReactOptions<undefined, undefined> => ({
      ...diffOptions,
      diffStyle,
      enableLineSelection: false,
      lineHoverHighlight: "disabled",
      hunkSeparators: "line-info-basic",
      itemMetrics: { diffHeaderHeight: fileHeaderHeight, spacing: 6 },
    }),
    [diffStyle],
  );

  if (error) {
    return (
      <div className="p-4">
        <Problem error={error} onRetry={() => void refetch()} />
      </div>
    );
  }
  if (!data) return <Loading label="Comparing the two" />;
  return (
    <>
      <div className="border-b p-3 empty:hidden">
        <Warnings warnings={data.skipped.map(({ path, reason }) => `${path} was not compared. ${reason}`)} />
      </div>
      {items.length === 0 ? (
        <Empty icon={Equal} title="Their files are the same">
          {name(from).whole} and {name(to).whole} came to the same result.
        </Empty>
      ) : (
        <div role="group" aria-label="Differences" className="flex min-h-0 flex-1 flex-col">
          <p role="status" className="border-b px-4 py-1.5 text-small text-faint">
            {count(items.length, "file differs", "files differ")}
          </p>
          <CodeView
            ref={(viewer) => viewer?.getInstance()?.getContainerElement()?.setAttribute("tabindex", "0")}
            items={items}
            options={options}
            renderCustomHeader={({ id }) => <FileHeader file={files.get(id)} from={from} to={to} name={name} />}
            className="min-h-0 flex-1 overflow-y-auto -outline-offset-2"
          />
        </div>
      )}
    </>
  );
}

function FileHeader({ file, from, to, name }: Omit<DifferencesProps, "diffStyle"> & { file?: ComparedFile }) {
  if (!file) return null;
  const { change, tooLarge } = file;
  const { status, oldPath, oldMode, newMode } = change;
  const notes = [
    status === "added" && `only in ${name(to).whole}`,
    status === "deleted" && `only in ${name(from).whole}`,
    oldPath && `${oldPath} in ${name(from).whole}`,
    change.binary && "binary",
    oldMode && newMode && oldMode !== newMode && `mode ${oldMode} → ${newMode}`,
    tooLarge && `too large to show: run spinney compare ${from.id} ${to.id}`,
  ]
    .filter(Boolean)
    .join(" · ");
  return (
    <div
      role="group"
      aria-label={change.path}
      className="flex items-center gap-2 border-b bg-inset px-4 font-sans text-ink"
      style={{ height: fileHeaderHeight }}
    >
      <FileStatusIcon status={status} />
      {from.checkouts.length > 1 && <Badge>{rootName(change.root, from.checkouts)}</Badge>}
      <FilePath path={change.path} />
      <span title={notes} className="min-w-0 flex-1 truncate text-small text-faint">
        {notes}
      </span>
      {hasLines(change) && <LineCounts added={change.added} removed={change.removed} />}
    </div>
  );
}
