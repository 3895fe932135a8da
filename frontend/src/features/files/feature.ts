import type { Command, Feature } from "@/state/commands";
import { showPanel } from "@/state/panels";
import { copyText } from "@/ui/Copy";
import type { Agent } from "@sdk";
import {
  ArrowLeftToLine,
  ArrowRightToLine,
  Copy,
  FileDiff,
  FilePlus,
  FileSearch,
  Hash,
  ListTree,
  Pencil,
  Save,
  SquareArrowOutUpRight,
  TextSearch,
  TextWrap,
  Trash2,
  X,
} from "lucide-react";
import { arrange, deskOf, openCaretInIde, quickOpen, useDesks } from "./desks";
import { sameFile } from "./paths";
import { QuickOpen } from "./QuickOpen";
import { save } from "./saving";
import { unsavedIn } from "./unsaved";

function searchFiles({ id }: Agent): void {
  const selected = getSelection()?.toString() ?? "";
  if (/^.{1,200}$/.test(selected) && !(document.activeElement instanceof HTMLInputElement)) {
    arrange(id, { search: { ...deskOf(id).search, text: selected, regex: false } });
  }
  showPanel(id, "files", { action: "search" });
}

function stepTab({ id }: Agent, by: number): void {
  const { tabs, active } = deskOf(id);
  showPanel(id, "files", tabs.at((tabs.findIndex((tab) => sameFile(tab, active)) + by) % tabs.length));
}

function commands(open: Agent | undefined): Command[] {
  const agent = open && !open.discarded && open.checkouts.length > 0 ? open : undefined;
  const { active, tabs = [] } = agent ? deskOf(agent.id) : {};
  const when = (applies: unknown, run: (agent: Agent) => void) => (agent && applies ? () => run(agent) : undefined);
  const ask = (action: string, applies: unknown = true) =>
    when(applies, ({ id }) => showPanel(id, "files", { action }));
  const saveActive = ({ id }: Agent) => {
    showPanel(id, "files");
    if (active) void save(id, active);
  };
  const all: Omit<Command, "group">[] = [
    {
      id: "open-file",
      label: "Go to file…",
      icon: FileSearch,
      keys: ["Mod+P"],
      run: when(true, ({ id }) => quickOpen(id)),
    },
    {
      id: "search-files",
      label: "Search in all files",
      icon: TextSearch,
      keys: ["Mod+Shift+F"],
      run: when(true, searchFiles),
    },
    { id: "show-file-tree", label: "Go to the file tree", icon: ListTree, keys: ["Mod+Alt+E"], run: ask("tree") },
    {
      id: "open-in-ide",
      label: "Open in IDE",
      icon: SquareArrowOutUpRight,
      keys: ["Mod+Shift+O"],
      run: when(true, openCaretInIde),
    },
    { id: "new-file", label: "New file…", icon: FilePlus, run: ask("new-file") },
    { id: "rename-file", label: "Rename or move the file…", icon: Pencil, run: ask("rename", active) },
    { id: "delete-file", label: "Delete the file…", icon: Trash2, run: ask("delete", active) },
    { id: "copy-file-path", label: "Copy the file's path", icon: Copy, run: ask("copy-path", active) },
    {
      id: "copy-file-relative-path",
      label: "Copy the file's relative path",
      icon: Copy,
      run: active && (() => copyText("path", active.path)),
    },
    {
      id: "show-file-changes",
      label: "Show the file's changes",
      icon: FileDiff,
      run: when(active, ({ id }) => showPanel(id, "changes", active)),
    },
    {
      id: "save-file",
      label: "Save the file",
      icon: Save,
      keys: ["Mod+S"],
      run: when(agent && active && unsavedIn(agent.id, active), saveActive),
    },
    {
      id: "go-to-line",
      label: "Go to line…",
      icon: Hash,
      keys: ["Ctrl+G"],
      run: when(active, ({ id }) => quickOpen(id, ":")),
    },
    {
      id: "next-file",
      label: "Next open file",
      icon: ArrowRightToLine,
      keys: ["Mod+Alt+PageDown"],
      run: when(tabs.length > 1, (agent) => stepTab(agent, 1)),
    },
    {
      id: "previous-file",
      label: "Previous open file",
      icon: ArrowLeftToLine,
      keys: ["Mod+Alt+PageUp"],
      run: when(tabs.length > 1, (agent) => stepTab(agent, -1)),
    },
    { id: "close-file", label: "Close the file", icon: X, keys: ["Mod+Alt+X"], run: ask("close-file", active) },
    {
      id: "wrap-lines",
      label: "Wrap or unwrap long lines",
      icon: TextWrap,
      run: when(active, () => useDesks.setState(({ wrapLines }) => ({ wrapLines: !wrapLines }))),
    },
  ];
  return all.map((command) => ({ ...command, group: "Files" }));
}

export const filesFeature: Feature = {
  commands,
  hints: [
    { label: "Find and replace in the file", group: "Files", keys: ["Mod+F"] },
    { label: "Let Tab leave the editor", group: "Files", keys: ["Escape"] },
    { label: "Glance at a file or a match in a list", group: "Files", keys: ["Space"] },
    { label: "Rename or move, in the tree", group: "Files", keys: ["F2"] },
    { label: "Delete, in the tree", group: "Files", keys: ["Delete"] },
  ],
  Overlay: QuickOpen,
};
