import { changedFiles } from "@/state/agentFacts";
import { runCommand } from "@/state/commands";
import { usePreferences } from "@/state/preferences";
import { Button, IconButton } from "@/ui/Button";
import { count } from "@/ui/format";
import { LineCounts } from "@/ui/labels";
import { Menu, type MenuAction } from "@/ui/Menu";
import {
  ChevronsDownUp,
  ChevronsUpDown,
  Columns2,
  Ellipsis,
  GitMerge,
  Keyboard,
  ListTree,
  Pilcrow,
} from "lucide-react";
import { fileChoices } from "./choice";
import { usePane } from "./pane";
import { PlaceButtons } from "./PlaceButtons";
import { ScopePicker } from "./ScopePicker";
import { baseName, useBehind } from "./updating";

export function Toolbar() {
  const { agent, view, allFiles, loaded, choice, run } = usePane();
  const total = (side: "added" | "removed") => allFiles.reduce((sum, { change }) => sum + change[side], 0);
  // An agent that has taken back work it had applied shows no changes, and still has something to apply.
  const untouched = changedFiles(agent) === 0 && allFiles.length === 0 && agent.turns <= 1;
  const empty = loaded ? allFiles.length === 0 : agent.checkouts.length === 0;
  return (
    <div className="flex h-[46px] flex-none items-center gap-2 pr-3 pl-2 @max-sm:gap-1.5 @max-[350px]:gap-1 @max-[350px]:pr-2 @max-[350px]:[&>button]:px-1.5">
      <ScopePicker agent={agent} view={view} />
      {allFiles.length > 0 && (
        <span className="flex @max-[460px]:hidden">
          <LineCounts added={total("added")} removed={total("removed")} />
        </span>
      )}
      <div className="-ml-2 flex-1" />
      <Button disabled={empty && view.scope !== "turn"} onClick={() => run("commit")}>
        Commit
      </Button>
      <PlaceButtons
        agent={agent}
        untouched={untouched}
        choosing={choice.size > 0 && fileChoices(choice, allFiles).length > 0}
      />
    </div>
  );
}

/** How far the review has come, how the branch stands, and how the diffs are drawn. */
export function ViewBar() {
  const { agent, shown, view, loaded, allFiles, viewedIds, run } = usePane();
  const { diffStyle, showFileList } = usePreferences();
  const update = useBehind(agent, shown);
  const total = allFiles.length;
  const empty = loaded ? total === 0 : changedFiles(agent) === 0;
  if (empty && !update && !view.ignoreWhitespace) return null;
  const groups = (): MenuAction[][] => [
    [
      { label: "Fold all files", icon: ChevronsDownUp, run: () => run("fold-all-files") },
      { label: "Unfold all files", icon: ChevronsUpDown, run: () => run("unfold-all-files") },
    ],
    [{ label: "Update from the base branch…", icon: GitMerge, run: () => run("update-from-base") }],
    [{ label: "Keyboard shortcuts", icon: Keyboard, run: () => runCommand("shortcuts") }],
  ];
  const progress = `${viewedIds.size.toLocaleString("en-GB")} of ${total.toLocaleString("en-GB")} viewed`;
  return (
    <div className="flex h-8 flex-none items-center gap-1 border-t pr-2 pl-[11px] text-small text-soft">
      {total > 0 && (
        <>
          {(total > 1 || agent.checkouts.length > 1) && (
            <IconButton
              small
              icon={ListTree}
              label="File tree"
              aria-pressed={showFileList}
              onClick={() => run("toggle-file-tree")}
            />
          )}
          <p className="flex-none px-1 tabular-nums">{progress}</p>
          <div aria-hidden className="h-1 w-14 flex-none overflow-hidden rounded-full bg-line @max-md:hidden">
            <div className="h-full bg-done" style={{ width: `${(100 * viewedIds.size) / total}%` }} />
          </div>
        </>
      )}
      <span className="flex-1" />
      {update && (
        <Button
          small
          look="quiet"
          icon={GitMerge}
          title={`${count(update.behind, "commit")} behind. Update from ${baseName(update)}…`}
          className="min-w-0 shrink! font-normal"
          onClick={() => run("update-from-base")}
        >
          <span className="truncate">
            {update.behind.toLocaleString("en-GB")} behind <span className="@max-sm:sr-only">{baseName(update)}</span>
          </span>
        </Button>
      )}
      <IconButton
        small
        icon={Pilcrow}
        label="Ignore whitespace"
        aria-pressed={view.ignoreWhitespace}
        onClick={() => run("toggle-whitespace")}
      />
      <IconButton
        small
        icon={Columns2}
        label="Side by side"
        aria-pressed={diffStyle === "split"}
        onClick={() => run("toggle-split")}
      />
      <Menu groups={groups}>
        <IconButton small icon={Ellipsis} label="Review actions" />
      </Menu>
    </div>
  );
}
