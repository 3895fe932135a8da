import { openInIde } from "@/state/ide";
import { showPanel } from "@/state/panels";
import { copyText } from "@/ui/Copy";
import { FileStatusIcon } from "@/ui/FileStatusIcon";
import { RightClickMenu, type MenuAction } from "@/ui/Menu";
import { fileId } from "@/ui/roots";
import type { Agent, FileRef, FileRoot } from "@sdk";
import { keepPreviousData, useQueries, useQuery, type UseQueryResult } from "@tanstack/react-query";
import clsx from "clsx";
import {
  Copy,
  File,
  FileDiff,
  FilePlus,
  FileQuestionMark,
  FileSymlink,
  Pencil,
  SquareArrowOutUpRight,
  Trash2,
} from "lucide-react";
import { useMemo, type Ref } from "react";
import { arrange, useDesk } from "./desks";
import type { EntryAction } from "./EntryDialogs";
import { absolutePath, fileOf, folderOf, foldersAbove } from "./paths";
import { changesQuery, folderQuery } from "./queries";
import { changeMarks, fileRows, rootFolder, type FileRow, type Listing } from "./rows";
import { RowTree } from "./RowTree";

interface FileTreeProps {
  agent: Agent;
  roots: FileRoot[];
  shown: boolean;
  ref: Ref<HTMLDivElement>;
  onOpen: (file: FileRef, glance: boolean) => void;
  onAction: (action: EntryAction) => void;
}

function listingsOf(results: UseQueryResult<Listing>[]): Listing[] {
  return results.map(({ data, error }) => data ?? error?.message);
}

const isEntry = ({ kind }: FileRow) => kind !== "root" && kind !== "note";

/** The folders that are open, and are not inside one that is closed. */
function foldersInView(roots: FileRoot[], unfolded: string[]): FileRef[] {
  const lone = roots.length === 1 ? roots.map((root) => fileId(rootFolder(root))) : [];
  const open = new Set([...lone, ...unfolded]);
  const isInView = ({ root, path }: FileRef, within: FileRoot) => {
    const chain = [path, ...foldersAbove(path)];
    const depth = within.root === root ? chain.indexOf(within.folder) : -1;
    return depth >= 0 && chain.slice(0, depth + 1).every((folder) => open.has(fileId({ root, path: folder })));
  };
  return [...open].map(fileOf).filter((folder) => roots.some((root) => isInView(folder, root)));
}

export function FileTree({ agent, roots, shown, ref, onOpen, onAction }: FileTreeProps) {
  const { unfolded, cursor } = useDesk(agent.id);
  const folders = useMemo(() => foldersInView(roots, unfolded), [roots, unfolded]);
  const listings = useQueries({ queries: folders.map((folder) => folderQuery(agent.id, folder)), combine: listingsOf });
  const rows = useMemo(() => {
    const byId = new Map(folders.map((folder, index) => [fileId(folder), listings[index]]));
    return fileRows(roots, new Set(unfolded), (folder) => byId.get(fileId(folder)));
  }, [roots, unfolded, folders, listings]);
  const changes = useQuery({ ...changesQuery(agent), enabled: shown, placeholderData: keepPreviousData }).data;
  const marks = useMemo(() => changeMarks(changes ?? []), [changes]);

  const change = (kind: EntryAction["kind"]) => (row: FileRow) => isEntry(row) && onAction({ kind, entry: row.file });
  const toggle = ({ file, expanded }: FileRow) => {
    const id = fileId(file);
    arrange(agent.id, { unfolded: expanded ? unfolded.filter((each) => each !== id) : [...unfolded, id] });
  };
  const menu = (): MenuAction[][] => {
    const row = rows.find(({ key }) => key === cursor) ?? rows[0];
    if (!row) return [];
    const { file, kind } = row;
    const folder = kind === "file" || kind === "other" ? { ...file, path: folderOf(file.path) } : file;
    const toChanges = { label: "Show its changes", icon: FileDiff, run: () => showPanel(agent.id, "changes", file) };
    const changing = [
      { label: "Rename…", icon: Pencil, run: () => change("rename")(row) },
      { label: "Delete…", icon: Trash2, run: () => change("delete")(row) },
    ];
    return [
      [
        { label: "New file…", icon: FilePlus, run: () => onAction({ kind: "new", entry: folder }) },
        { label: "Open in IDE", icon: SquareArrowOutUpRight, run: () => openInIde(agent, file) },
        ...(kind === "file" && marks.has(fileId(file)) ? [toChanges] : []),
      ],
      [
        { label: "Copy path", icon: Copy, run: () => copyText("path", absolutePath(file, roots)) },
        { label: "Copy relative path", icon: Copy, run: () => copyText("path", file.path || ".") },
      ],
      ...(row.key === cursor && isEntry(row) ? [changing] : []),
    ];
  };
  return (
    <RightClickMenu groups={menu}>
      <RowTree
        ref={ref}
        label="Files and folders"
        rows={rows}
        cursor={cursor}
        onCursor={(to) => arrange(agent.id, { cursor: to })}
        keys={{ F2: change("rename"), Delete: change("delete") }}
        onToggle={toggle}
        onOpen={({ file, kind }, glance) => kind !== "note" && onOpen(file, glance)}
      >
        {(row) => <Entry row={row} mark={marks.get(fileId(row.file))} />}
      </RowTree>
    </RightClickMenu>
  );
}

interface EntryProps {
  row: FileRow;
  mark: ReturnType<ReturnType<typeof changeMarks>["get"]>;
}

function Entry({ row: { name, kind, link, ignored, expanded }, mark }: EntryProps) {
  if (kind === "note") {
    return (
      <span title={name} className="truncate pl-5 text-small text-faint">
        {name}
      </span>
    );
  }
  const Icon = kind === "other" ? FileQuestionMark : link ? FileSymlink : File;
  return (
    <>
      {expanded === undefined && <Icon className="text-faint" />}
      <span
        dir="auto"
        title={ignored ? `${name} (ignored by git)` : name}
        className={clsx(
          "mr-auto truncate",
          kind === "root" && "font-semibold",
          ignored ? "text-faint italic" : !mark && kind !== "root" && "text-soft",
        )}
      >
        {name}
      </span>
      {ignored && <span className="sr-only">ignored</span>}
      {mark === "holds" ? (
        <span role="img" aria-label="holds changes" className="mr-1 size-1.5 flex-none rounded-full bg-faint" />
      ) : (
        mark && <FileStatusIcon status={mark} />
      )}
    </>
  );
}
