import { api } from "@/state/connection";
import { showPanel } from "@/state/panels";
import { ListDialog, type Choice, type ChoiceGroup } from "@/ui/ListDialog";
import { Marked } from "@/ui/Marked";
import { fileId } from "@/ui/roots";
import type { FileName, FileRef } from "@sdk";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { File, Hash } from "lucide-react";
import { useState } from "react";
import { useDesk, useQuickOpen } from "./desks";
import { folderOf, nameOf, sameFile, splitLine } from "./paths";

type Named = Partial<FileName> & FileRef;

/** Finds a file by some letters of its path. "name:12" opens it at a line, and ":12" goes to one. */
export function QuickOpen() {
  const opened = useQuickOpen((state) => state.opened);
  return opened && <Finder {...opened} />;
}

function Finder({ agentId, typed: first }: { agentId: string; typed: string }) {
  const [typed, setTyped] = useState(first);
  const { tabs, active } = useDesk(agentId);
  const { name, line } = splitLine(typed);
  const toLine = name === "" && typed.includes(":");
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["file-names", agentId, name],
    queryFn: async ({ signal }) => (await api().findFiles(agentId, { query: name }, signal)).files,
    enabled: !toLine,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const loading = !toLine && !error && (!data || isPlaceholderData);

  const choice = (file: Named): Choice => ({
    id: fileId(file),
    content: <Name file={file} line={line} />,
    run: () => showPanel(agentId, "files", { root: file.root, path: file.path, line }),
  });
  const found = (files: FileName[]) => files.map((file) => ({ ...choice(file), stale: loading }));
  const inFront = active ? [choice(active)] : [];
  const groups = (): ChoiceGroup[] => {
    if (toLine) return [{ choices: line ? inFront : [] }];
    if (name || !active) return [{ choices: found(data ?? []) }];
    return [
      // The file in front is the least likely to be wanted.
      { heading: "Open", choices: [...tabs.filter((tab) => !sameFile(tab, active)).map(choice), ...inFront] },
      {
        heading: "Other files",
        choices: found(data?.filter((file) => !tabs.some((tab) => sameFile(tab, file))) ?? []),
      },
    ];
  };
  const lineHint = active
    ? `Type the number of a line in ${nameOf(active.path)}.`
    : "Type a file's name before the colon.";
  return (
    <ListDialog
      title="Go to file"
      placeholder="Go to a file, or to name:line"
      icon={toLine ? Hash : undefined}
      typed={typed}
      onTyped={setTyped}
      groups={groups()}
      loading={loading}
      empty={toLine ? lineHint : "No file has such a name. Those that git ignores are only in the tree."}
      error={error}
      onClose={() => useQuickOpen.setState({ opened: undefined })}
    />
  );
}

function Name({ file: { path, label = path, ranges = [] }, line }: { file: Named; line: number | undefined }) {
  return (
    <>
      <File className="text-faint" />
      <span title={label} className="min-w-0 flex-1 truncate">
        <bdi>
          <Marked text={label} ranges={ranges} from={label.length - nameOf(label).length} />
        </bdi>
        {line !== undefined && <span className="text-soft">:{line}</span>}{" "}
        <bdi className="pl-1.5 text-small text-faint">
          <Marked text={label} ranges={ranges} to={folderOf(label).length} />
        </bdi>
      </span>
    </>
  );
}
