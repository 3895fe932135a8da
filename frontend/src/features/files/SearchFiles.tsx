import { api } from "@/state/connection";
import { IconButton } from "@/ui/Button";
import { count } from "@/ui/format";
import { Marked } from "@/ui/Marked";
import { Problem } from "@/ui/Problem";
import { isPlain } from "@/ui/typing";
import type { FileMatches, FileRef, FileSearch, LineMatch } from "@sdk";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CaseSensitive, ListFilter, Regex, WholeWord } from "lucide-react";
import { useEffect, useMemo, useRef, useState, type KeyboardEvent, type Ref } from "react";
import { arrange, useDesk } from "./desks";
import { folderOf, nameOf } from "./paths";
import { matchRows, type MatchRow } from "./rows";
import { RowTree } from "./RowTree";

const typingPauseMs = 200;
const switches = [
  { option: "matchCase", label: "Match case", icon: CaseSensitive },
  { option: "wholeWord", label: "Whole word", icon: WholeWord },
  { option: "regex", label: "Regular expression", icon: Regex },
] as const;
const plainField = { autoComplete: "off", autoCapitalize: "off", spellCheck: false, maxLength: 1000, dir: "auto" };

interface SearchFilesProps {
  agentId: string;
  ref: Ref<HTMLInputElement>;
  onOpen: (file: FileRef, glance: boolean, line: LineMatch) => void;
}

export function SearchFiles({ agentId, ref, onOpen }: SearchFilesProps) {
  const { search } = useDesk(agentId);
  const change = (part: Partial<FileSearch>) => arrange(agentId, { search: { ...search, ...part } });
  const [asked, setAsked] = useState(search);
  useEffect(() => {
    const timer = setTimeout(() => setAsked(search), typingPauseMs);
    return () => clearTimeout(timer);
  }, [search]);
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["file-search", agentId, asked],
    queryFn: ({ signal }) => api().searchFiles(agentId, asked, signal),
    enabled: asked.text !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const found = search.text && !error ? data : undefined;
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => matchRows(found?.files ?? [], folded), [found, folded]);
  const [cursor, setCursor] = useState<string>();
  const [filtering, setFiltering] = useState(Boolean(search.include));
  const results = useRef<HTMLDivElement>(null);

  const onKeyDown = (event: KeyboardEvent) => {
    if (!isPlain(event.nativeEvent)) return;
    if (event.key === "Enter" && asked !== search) setAsked(search);
    else if (event.key === "Enter" && search.text) void refetch();
    if (event.key !== "ArrowDown" || rows.length === 0) return;
    event.preventDefault();
    if (!rows.some(({ key }) => key === cursor)) setCursor(rows.find(({ line }) => line)?.key);
    results.current?.focus();
  };
  const toggle = ({ key, expanded }: MatchRow) =>
    setFolded(new Set(expanded ? [...folded, key] : [...folded].filter((each) => each !== key)));
  const busy = search.text !== "" && (isFetching || asked !== search);
  return (
    <div role="search" aria-label="In all files" className="flex min-h-0 flex-1 flex-col">
      <div className="flex-none space-y-1.5 px-2 pt-2">
        <div className="flex h-[30px] items-center gap-px rounded-md border border-line-strong pr-0.5 -outline-offset-1 outline-accent has-[input:focus]:outline-2">
          <input
            ref={ref}
            {...plainField}
            aria-label="Text to find"
            placeholder="Search in all files"
            className="h-full min-w-0 flex-1 pl-2 outline-none"
            value={search.text}
            onChange={({ target }) => change({ text: target.value })}
            onKeyDown={onKeyDown}
          />
          {switches.map(({ option, label, icon }) => (
            <IconButton
              key={option}
              small
              icon={icon}
              label={label}
              aria-pressed={search[option] ?? false}
              onClick={() => change({ [option]: !search[option] })}
            />
          ))}
          <IconButton
            small
            icon={ListFilter}
            label="Only in some files"
            aria-pressed={filtering}
            onClick={() => {
              setFiltering(!filtering);
              change({ include: "" });
            }}
          />
        </div>
        {filtering && (
          <input
            {...plainField}
            aria-label="Files to include"
            placeholder="*.go, src, !*_test.go"
            className="field h-7 px-2 font-mono text-small"
            value={search.include ?? ""}
            onChange={({ target }) => change({ include: target.value })}
            onKeyDown={onKeyDown}
          />
        )}
        <Problem error={search.text && error} />
        <p role="status" className="px-0.5 text-small text-faint">
          {busy ? "Searching…" : found ? summarise(found) : !search.text && "Files that git ignores are left out."}
        </p>
      </div>
      {rows.length > 0 && (
        <RowTree
          ref={results}
          label="Matches"
          aria-busy={busy}
          indent={0}
          rows={rows}
          cursor={cursor}
          onCursor={setCursor}
          onToggle={toggle}
          onOpen={({ file, line }, glance) => line && onOpen(file, glance, line)}
        >
          {(row) => <Match row={row} />}
        </RowTree>
      )}
    </div>
  );
}

function summarise({ files, stopped, tooLarge }: FileMatches): string {
  const lines = files.reduce((sum, file) => sum + file.lines.length, 0);
  return [
    lines > 0 ? `${count(lines, "line")} in ${count(files.length, "file")}.` : "No matches.",
    stopped === "matches" && "There are more: narrow the search.",
    stopped === "time" && "It stopped after 20 seconds: search fewer files.",
    tooLarge && `Passed over ${count(tooLarge, "file")} of more than 5 MiB.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function Match({ row: { file, line } }: { row: MatchRow }) {
  if (!line) {
    return (
      <>
        <span title={file.label} className="min-w-0 flex-1 truncate">
          <bdi className="font-medium">{nameOf(file.label)}</bdi>{" "}
          <bdi className="pl-1 text-small text-faint">{folderOf(file.label)}</bdi>
        </span>
        <span className="flex-none text-small text-faint tabular-nums">{file.lines.length}</span>
      </>
    );
  }
  return (
    <>
      <span className="min-w-8 flex-none text-right font-mono text-tiny text-faint">{line.line}</span>{" "}
      <span className="truncate pl-0.5 font-mono text-small whitespace-pre text-soft">
        <Marked text={line.text} ranges={line.ranges} className="rounded-xs bg-needs-you/20 text-ink" />
      </span>
    </>
  );
}
