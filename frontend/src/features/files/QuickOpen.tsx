import { api } from "@/state/connection";
import { showPanel } from "@/state/panels";
import { queryClient } from "@/state/queries";
import { Marked } from "@/ui/Marked";
import { Problem } from "@/ui/Problem";
import { fileId } from "@/ui/roots";
import { isPlain } from "@/ui/typing";
import type { FileName, FileRef } from "@sdk";
import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { File, Hash, Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { useEffect, useRef, useState, type KeyboardEvent } from "react";
import { useDesk, useQuickOpen } from "./desks";
import { folderOf, nameOf, sameFile, splitLine } from "./paths";

type Choice = FileRef & Pick<FileName, "label" | "ranges"> & { open?: boolean };

const close = () => useQuickOpen.setState({ opened: undefined });

function namesQuery(agentId: string, query: string) {
  return queryOptions({
    queryKey: ["file-names", agentId, query],
    queryFn: async ({ signal }) => (await api().findFiles(agentId, { query }, signal)).files,
    gcTime: 0,
  });
}

/** Finds a file by some letters of its path. "name:12" opens it at a line, and ":12" goes to one. */
export function QuickOpen() {
  const opened = useQuickOpen((state) => state.opened);
  return opened && <Finder {...opened} />;
}

function Finder({ agentId, typed: first }: { agentId: string; typed: string }) {
  const [opener] = useState(document.activeElement);
  const [typed, setTyped] = useState(first);
  const { tabs, active } = useDesk(agentId);
  const { name, line } = splitLine(typed);
  const toLine = name === "" && typed.includes(":");
  const { data, error, isPlaceholderData } = useQuery({
    ...namesQuery(agentId, name),
    enabled: !toLine,
    placeholderData: keepPreviousData,
  });
  const stale = !toLine && !error && (!data || isPlaceholderData);

  const asChoice = (tab: FileRef): Choice => ({ ...tab, label: tab.path, ranges: [], open: true });
  // The open files come first, and the one in front last, since it is the least likely to be wanted.
  const openFiles = [...tabs.filter((tab) => !sameFile(tab, active)), ...(active ? [active] : [])].map(asChoice);
  const found = data ?? [];
  const others = found.filter((file) => !tabs.some((tab) => sameFile(tab, file)));
  const choices: Choice[] = toLine ? [] : name ? found : [...openFiles, ...others];
  const [moved, setMoved] = useState<{ name: string; to: string }>();
  const chosen = choices.find((choice) => moved?.name === name && fileId(choice) === moved.to) ?? choices[0];

  const done = useRef({ picked: false, closed: false });
  useEffect(() => {
    const state = done.current;
    state.closed = false;
    return () => void (state.closed = true);
  }, []);
  const pick = (file: FileRef | undefined) => {
    if (!file || done.current.closed) return;
    done.current.picked = true;
    close();
    showPanel(agentId, "files", { root: file.root, path: file.path, line });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || !isPlain(event.nativeEvent)) return;
    event.preventDefault();
    if (toLine) pick(active);
    else if (!stale || !name) pick(chosen);
    // Fingers are quicker than the answer, and what is on screen matches fewer letters.
    else
      void queryClient.query(namesQuery(agentId, name)).then(
        ([best]) => pick(best),
        () => undefined,
      );
  };
  const hint = toLine
    ? active
      ? `${line ? `Press Enter to go to line ${line}` : "Type a line's number"} in ${nameOf(active.path)}.`
      : "No file is open. Type its name before the colon."
    : choices.length === 0 &&
      !error &&
      (stale ? "Looking…" : "No file has such a name. Those that git ignores are only in the tree.");
  return (
    <Dialog.Root open onOpenChange={close}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-30 bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          className="fixed top-[14vh] left-1/2 z-30 w-[620px] max-w-[92vw] -translate-x-1/2 overflow-hidden card shadow-float outline-none"
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (!done.current.picked && opener instanceof HTMLElement) opener.focus();
          }}
        >
          <Dialog.Title className="sr-only">Go to file</Dialog.Title>
          <Command
            loop
            label="File name"
            shouldFilter={false}
            vimBindings={false}
            value={chosen ? fileId(chosen) : ""}
            onValueChange={(to) => stale || setMoved({ name, to })}
          >
            <div className="flex h-11 items-center gap-2.5 border-b px-3.5">
              {toLine ? <Hash className="text-faint" /> : <Search className="text-faint" />}
              <Command.Input
                autoFocus
                dir="auto"
                maxLength={1000}
                placeholder="Go to a file, or to name:line"
                className="h-full min-w-0 flex-1 text-prose outline-none"
                value={typed}
                onValueChange={setTyped}
                onKeyDown={onKeyDown}
              />
            </div>
            <Command.List
              label="Files"
              hidden={choices.length === 0}
              className="max-h-[min(380px,60vh)] scroll-py-1.5 overflow-y-auto p-1.5"
            >
              {choices.map((choice) => (
                <Item key={fileId(choice)} choice={choice} line={line} onPick={() => pick(choice)} />
              ))}
            </Command.List>
            <p role="status" className="px-3.5 py-3 text-soft empty:hidden">
              {hint}
            </p>
            {error && (
              <div className="p-1.5">
                <Problem error={error} />
              </div>
            )}
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Item({ choice, line, onPick }: { choice: Choice; line: number | undefined; onPick: () => void }) {
  const { label, ranges, open } = choice;
  const folder = folderOf(label);
  return (
    <Command.Item
      value={fileId(choice)}
      className="flex h-8 cursor-pointer items-center gap-2.5 rounded-md px-2 data-[selected=true]:bg-selected"
      onSelect={onPick}
    >
      <File className="text-faint" />
      <span title={label} className="min-w-0 flex-1 truncate">
        <bdi>
          <Marked text={label} ranges={ranges} from={label.length - nameOf(label).length} />
        </bdi>
        {line !== undefined && <span className="text-soft">:{line}</span>}{" "}
        <bdi className="pl-1.5 text-small text-faint">
          <Marked text={label} ranges={ranges} to={folder.length} />
        </bdi>
      </span>
      {open && <span className="flex-none text-small text-faint">Open</span>}
    </Command.Item>
  );
}
