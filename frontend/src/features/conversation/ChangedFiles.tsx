import { api } from "@/state/connection";
import { Button } from "@/ui/Button";
import { FileStatusIcon } from "@/ui/FileStatusIcon";
import { count } from "@/ui/format";
import { FilePath, LineCounts } from "@/ui/labels";
import { Problem } from "@/ui/Problem";
import { rootName } from "@/ui/roots";
import type { Agent, FileChange, FileRef, Range } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, FolderGit2 } from "lucide-react";
import { useState } from "react";
import { groupFiles, hunkLines, type ListedFile } from "./fileGroups";
import { Hunks } from "./Hunks";

const filesStep = 200;
const linesStep = 2_000;
const maxLineLength = 2_000;

interface ChangedFilesProps {
  agent: Agent;
  files: FileChange[];
  ranges: Range[];
  foreign?: FileRef[];
  /** What to say beside a file with one of these statuses. */
  notes: Partial<Record<FileChange["status"], string>>;
}

/** Files grouped by root. Each opens to show its patch. */
export function ChangedFiles({ agent, files, ranges, foreign = [], notes }: ChangedFilesProps) {
  const [limit, setLimit] = useState(filesStep);
  return (
    <div className="space-y-2">
      <Totals files={files} />
      {groupFiles(files, foreign, limit).map(([root, members]) => (
        <div
          key={root}
          role="group"
          aria-label={rootName(root, agent.checkouts)}
          className="overflow-hidden rounded-lg border"
        >
          {agent.checkouts.length > 1 && (
            <div title={root} className="flex h-8 items-center gap-2 border-b bg-inset px-2.5">
              <FolderGit2 className="text-faint" />
              <h3 className="flex-1 truncate font-medium">{rootName(root, agent.checkouts)}</h3>
              <Totals files={files.filter((file) => file.root === root)} />
            </div>
          )}
          <ul className="divide-y">
            {members.map((file) => (
              <FileRow
                key={file.path}
                agentId={agent.id}
                file={file}
                range={ranges.find((range) => range.root === root)}
                note={notes[file.status]}
              />
            ))}
          </ul>
        </div>
      ))}
      {files.length > limit && (
        <Button small onClick={() => setLimit(limit + filesStep)}>
          Show more ({count(files.length - limit, "file")} left)
        </Button>
      )}
    </div>
  );
}

function Totals({ files }: { files: FileChange[] }) {
  const total = (side: "added" | "removed") => files.reduce((sum, file) => sum + file[side], 0);
  return (
    <p className="flex items-baseline gap-2 text-small text-soft">
      {count(files.length, "file")} <LineCounts added={total("added")} removed={total("removed")} />
    </p>
  );
}

interface FileRowProps {
  agentId: string;
  file: ListedFile;
  range: Range | undefined;
  note: string | undefined;
}

function FileRow({ agentId, file, range, note }: FileRowProps) {
  const [open, setOpen] = useState(false);
  const { path, oldPath, status, binary, added, removed, foreign } = file;
  const hasLines = !binary && added + removed > 0;
  return (
    <li>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className={clsx(
          "flex h-8 w-full items-center gap-2 px-2.5 text-left -outline-offset-2 hover:bg-hover",
          foreign && "bg-needs-you-wash",
        )}
      >
        <ChevronRight className={clsx("size-3 text-faint", open && "rotate-90")} />
        <FileStatusIcon status={status} />
        <FilePath path={path} />
        <span className="min-w-0 flex-1 truncate text-small text-faint">{oldPath ? `from ${oldPath}` : note}</span>
        {foreign && <span className="flex-none text-small text-needs-you">may not be this agent's</span>}
        {hasLines && <LineCounts added={added} removed={removed} />}
      </button>
      {open && (
        <div className="border-t bg-page">
          {hasLines && range ? (
            <FilePatch agentId={agentId} file={file} range={range} />
          ) : (
            <Note>{binary ? "This file is binary." : "No lines change."}</Note>
          )}
        </div>
      )}
    </li>
  );
}

function FilePatch({ agentId, file: { path, oldPath }, range }: { agentId: string; file: FileChange; range: Range }) {
  const [limit, setLimit] = useState(linesStep);
  const { data, error } = useQuery({
    queryKey: ["patch", agentId, range, path, oldPath],
    queryFn: async () => hunkLines(await api().patch(agentId, range, oldPath ? [oldPath, path] : [path])),
    gcTime: 0,
  });
  if (!data) return error ? <Problem error={error} /> : <Note>Loading the patch…</Note>;
  const lines = data
    .slice(0, limit)
    .map((line) => (line.length > maxLineLength ? `${line.slice(0, maxLineLength)}…` : line));
  return (
    <>
      <Hunks label={`Patch of ${path}`} lines={lines} />
      {data.length > limit && (
        <Button small className="m-2" onClick={() => setLimit(limit + linesStep)}>
          Show more ({count(data.length - limit, "line")} left)
        </Button>
      )}
    </>
  );
}

function Note({ children }: { children: string }) {
  return <p className="px-2.5 py-2 text-small text-faint">{children}</p>;
}
