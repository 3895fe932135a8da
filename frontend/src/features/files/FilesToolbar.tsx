import { IconButton } from "@/ui/Button";
import { keysLabel } from "@/ui/keys";
import { Shortcut } from "@/ui/Shortcut";
import type { Agent } from "@sdk";
import { FilePlus, ListTree, Search, SquareArrowOutUpRight, TextSearch } from "lucide-react";
import { arrange, openCaretInIde, quickOpen, type Desk } from "./desks";

interface FilesToolbarProps {
  agent: Agent;
  side: Desk["side"];
  onSide: (side: "tree" | "search") => void;
  onNewFile: () => void;
}

export function FilesToolbar({ agent, side, onSide, onNewFile }: FilesToolbarProps) {
  const switchTo = (wanted: "tree" | "search") => ({
    "aria-pressed": side === wanted,
    onClick: () => (side === wanted ? arrange(agent.id, { side: "none" }) : onSide(wanted)),
  });
  return (
    <div className="flex h-[46px] flex-none items-center gap-1 border-b px-2.5">
      <IconButton icon={ListTree} label="File tree" {...switchTo("tree")} />
      <IconButton
        icon={TextSearch}
        label="Search in all files"
        title={`Search in all files (${keysLabel("Mod+Shift+F")})`}
        {...switchTo("search")}
      />
      <button
        type="button"
        className="mx-1 flex h-7 min-w-0 flex-1 items-center gap-2 rounded-md border px-2 text-faint hover:border-line-strong hover:text-ink"
        onClick={() => quickOpen(agent.id)}
      >
        <Search />
        <span className="truncate">Go to file</span>
        <Shortcut keys="Mod+P" className="ml-auto" />
      </button>
      <IconButton icon={FilePlus} label="New file" onClick={onNewFile} />
      <IconButton
        icon={SquareArrowOutUpRight}
        label="Open in IDE"
        title={`Open in IDE (${keysLabel("Mod+Shift+O")})`}
        onClick={() => openCaretInIde(agent)}
      />
    </div>
  );
}
