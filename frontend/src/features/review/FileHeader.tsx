import { IconButton } from "@/ui/Button";
import { Checkbox } from "@/ui/Checkbox";
import { FileStatusIcon } from "@/ui/FileStatusIcon";
import { count } from "@/ui/format";
import { Badge, FilePath, LineCounts } from "@/ui/labels";
import { Menu, type MenuAction } from "@/ui/Menu";
import { rootName } from "@/ui/roots";
import clsx from "clsx";
import {
  ChevronRight,
  Copy,
  Ellipsis,
  ExternalLink,
  FileText,
  ListChecks,
  MessageSquare,
  MessageSquarePlus,
  Undo2,
  UnfoldVertical,
} from "lucide-react";
import type { ApplyState } from "./applyStates";
import { ticked } from "./choice";
import { fileHeaderHeight } from "@/ui/diffOptions";
import { hasBody, type DrawnFile } from "./drawnFiles";
import { fileNotes, sizeChange } from "./fileNotes";
import { usePane, type Pane } from "./pane";
import { hasLines } from "@/ui/patches";

export function FileHeader({ id }: { id: string }) {
  const pane = usePane();
  const { agent, cursor } = pane;
  const file = pane.byId.get(id);
  if (!file) return null;
  const { change } = file;
  const remarks = pane.remarksIn.get(id)?.length ?? 0;
  const opens = hasBody(file) || remarks > 0;
  const open = !pane.folded.has(id);
  const notes = [
    change.oldPath && `renamed from ${change.oldPath}`,
    change.status === "deleted" && "deleted",
    ...fileNotes(change),
    change.binary && sizeChange(change),
    hasLines(change) && !hasBody(file) && "lines cannot be shown",
  ]
    .filter(Boolean)
    .join(" · ");
  const stay = () => pane.moveTo({ fileId: id });
  return (
    <div
      role="group"
      aria-label={change.path}
      className={clsx(
        "flex items-center gap-1 border-b pr-2 font-sans text-ink",
        cursor?.fileId === id && !cursor.line ? "bg-hover shadow-[inset_3px_0_var(--cursor)]" : "bg-inset",
      )}
      style={{ height: fileHeaderHeight }}
    >
      <button
        type="button"
        aria-expanded={opens ? open : undefined}
        onClick={({ detail }) => {
          pane.fold([file], open);
          stay();
          if (detail > 0) pane.focusDiffs();
        }}
        className="flex h-full min-w-0 flex-1 items-center gap-2 pr-1 pl-4 -outline-offset-2"
      >
        {opens ? (
          <ChevronRight className={clsx("text-faint", open && "rotate-90")} />
        ) : (
          <FileStatusIcon status={change.status} />
        )}
        {agent.checkouts.length > 1 && <Badge>{rootName(change.root, agent.checkouts)}</Badge>}
        <FilePath path={change.path} />
        <span title={notes} className="min-w-0 flex-1 truncate text-left text-small text-faint">
          {notes}
        </span>
        {ticked(pane.choice, [file]) && <Badge>Chosen</Badge>}
        <span className="contents @max-md:hidden">
          <ApplyMark state={pane.applyStates.get(id)} />
        </span>
        <RemarkCount remarks={remarks} />
        <span className="contents @max-sm:hidden">
          {hasLines(change) && <LineCounts added={change.added} removed={change.removed} />}
        </span>
      </button>
      <Checkbox
        label="Viewed"
        checked={pane.viewedIds.has(id)}
        onChange={(viewed) => {
          pane.setViewed(file, viewed);
          stay();
        }}
        className="text-small text-soft hover:text-ink"
      >
        <span className="@max-[350px]:hidden">Viewed</span>
      </Checkbox>
      <Menu groups={() => fileMenu(pane, file)}>
        <IconButton small icon={Ellipsis} label="File actions" />
      </Menu>
    </div>
  );
}

function fileMenu(pane: Pane, file: DrawnFile): MenuAction[][] {
  const present = file.change.status !== "deleted";
  const showAll = () => {
    pane.fold([file], false);
    pane.expand(file, [1, Infinity]);
  };
  const chosen = ticked(pane.choice, [file]) === true;
  // Moving the focus first stops the menu from taking it back to a button that may be gone.
  const refocusing = (action: MenuAction) => ({
    ...action,
    run: () => {
      pane.focusDiffs();
      action.run();
    },
  });
  return [
    [
      present && { label: "Open in Files", icon: FileText, run: () => pane.openInFiles(file) },
      present && { label: "Open in IDE", icon: ExternalLink, run: () => pane.openInIde(file) },
      { label: "Copy path", icon: Copy, run: () => pane.copyPath(file) },
    ],
    [
      { label: "Comment on the file", icon: MessageSquarePlus, run: () => pane.commentOnFile(file) },
      file.bars.some(({ hidden }) => hidden) && { label: "Show the whole file", icon: UnfoldVertical, run: showAll },
      {
        label: chosen ? "Leave out" : "Choose to commit or apply",
        icon: ListChecks,
        run: () => pane.chooseFiles([file]),
      },
    ],
    [{ label: "Revert file", icon: Undo2, run: () => pane.revert(file) }],
  ].map((group) => group.filter((action) => action !== false).map(refocusing));
}

export function ApplyMark({ state }: { state: ApplyState | undefined }) {
  if (state === "applied") return <Badge accent>Applied</Badge>;
  return state && <span className="flex-none text-small text-needs-you">conflicts with yours</span>;
}

export function RemarkCount({ remarks }: { remarks: number }) {
  if (remarks === 0) return null;
  return (
    <span
      role="img"
      aria-label={count(remarks, "comment")}
      className="flex flex-none items-center gap-1 text-small text-soft"
    >
      <MessageSquare className="size-3!" />
      {remarks}
    </span>
  );
}
