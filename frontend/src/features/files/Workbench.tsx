import { openAgent } from "@/state/commands";
import { usePanelRequest, type PanelRequest, type PaneProps } from "@/state/panels";
import { copyText } from "@/ui/Copy";
import { Splitter } from "@/ui/Splitter";
import { toastOnFailure } from "@/ui/toasts";
import { useSize } from "@/ui/useSize";
import type { FileRef, FileRoot, LineMatch } from "@sdk";
import clsx from "clsx";
import { useEffect, useRef, useState } from "react";
import { CloseFileDialog } from "./CloseFileDialog";
import { arrange, closeTab, deskOf, openTab, quickOpen, useDesk, useDesks } from "./desks";
import { EntryDialog, type EntryAction } from "./EntryDialogs";
import { FilesToolbar } from "./FilesToolbar";
import { FileTabs } from "./FileTabs";
import { FileTree } from "./FileTree";
import { findMentioned } from "./mentions";
import { OpenFile } from "./OpenFile";
import { absolutePath, folderOf, sameFile } from "./paths";
import { rootFolder } from "./rows";
import { SearchFiles } from "./SearchFiles";
import { keyOf, unsavedIn, useUnsaved, type Unsaved } from "./unsaved";
import { useAim } from "./useAim";

/** In a narrower pane, the tree or the search lies above the editor, and the tree makes way when a file is opened. */
const besideFrom = 700;
/** In a lower one, so does the search. */
const roomForBoth = 450;

/** A dialog gives the focus back as it closes, so what is to have it next must wait. */
function afterDialog(run: () => void): void {
  requestAnimationFrame(() => setTimeout(run));
}

export function Workbench({ agent, roots, shown }: PaneProps & { roots: FileRoot[] }) {
  const desk = useDesk(agent.id);
  const { active } = desk;
  const side = desk.side === "none" && !active ? "tree" : desk.side;
  const [frame, size] = useSize();
  const beside = (size?.width ?? 0) >= besideFrom;
  const [aim, setAim] = useAim();
  const [closing, setClosing] = useState<Unsaved>();
  const [acting, setActing] = useState<EntryAction & { inTree?: boolean }>();
  const tree = useRef<HTMLDivElement>(null);
  const searchField = useRef<HTMLInputElement>(null);
  const [sideFocused, focusSide] = useState<object>();
  useEffect(() => {
    if (!sideFocused) return;
    (searchField.current ?? tree.current)?.focus();
    searchField.current?.select();
  }, [sideFocused]);
  useEffect(() => {
    // Unsaved text outlasts the record of the tabs.
    for (const { agentId, file } of useUnsaved.getState().byKey.values()) {
      if (agentId === agent.id && !deskOf(agentId).tabs.some((tab) => sameFile(tab, file))) openTab(agentId, file);
    }
  }, [agent.id]);

  const show = (file: FileRef, glance = false, at?: Partial<LineMatch>) => {
    openTab(agent.id, file, glance);
    setAim({ line: at?.line, match: at?.match, focus: !glance });
  };
  const open = (file: FileRef, glance = false, at?: Partial<LineMatch>) => {
    const crowded = size && !beside && (side === "tree" || size.height < roomForBoth);
    if (!glance && crowded) arrange(agent.id, { side: "none" });
    show(file, glance, at);
  };
  const focus = () => (deskOf(agent.id).active ? setAim({ focus: true }) : focusSide({}));
  const showSide = (side: "tree" | "search") => {
    arrange(agent.id, { side });
    focusSide({});
  };
  const close = (file: FileRef) => {
    const unsaved = unsavedIn(agent.id, file);
    setClosing(unsaved);
    if (unsaved) return;
    closeTab(agent.id, file);
    focus();
  };
  const newFile = () => {
    const entry = active ? { ...active, path: folderOf(active.path) } : roots.map(rootFolder)[0];
    setActing(entry && { kind: "new", entry });
  };
  const openMentioned = async (path: string, line: number | undefined) => {
    const file = await findMentioned(agent.id, path, roots);
    const stillHere = openAgent()?.id === agent.id;
    if (file) open(file, !stillHere, { line });
    else if (stillHere) quickOpen(agent.id, line ? `${path}:${line}` : path);
  };
  usePanelRequest(agent.id, "files", ({ action, root, path, line }: PanelRequest) => {
    if (action === "tree" || action === "search") showSide(action);
    else if (action === "new-file") newFile();
    else if (action === "close-file" && active) close(active);
    else if ((action === "rename" || action === "delete") && active) setActing({ kind: action, entry: active });
    else if (action === "copy-path" && active) copyText("path", absolutePath(active, roots));
    else if (action === "mention" && path) toastOnFailure("Could not open the file", openMentioned(path, line));
    else if (path) open({ root: root ?? roots[0]?.root ?? "", path }, false, { line });
    else focus();
  });

  const setting = beside ? "sideWidth" : side === "search" ? "searchHeight" : "treeHeight";
  const chosenSize = useDesks((desks) => desks[setting]);
  const room = (beside ? size?.width : size?.height) ?? 0;
  const limits = beside ? { min: 180, max: room - 320 } : { min: 80, max: Math.max(80, room - 160) };
  const wanted = chosenSize ?? (beside ? 250 : Math.round(room * (side === "search" ? 0.45 : 0.28)));
  const sideSize = Math.max(limits.min, Math.min(wanted, limits.max));
  return (
    <>
      <FilesToolbar agent={agent} side={side} onSide={showSide} onNewFile={newFile} />
      <div ref={frame} className={clsx("flex min-h-0 flex-1", !beside && "flex-col")}>
        {side !== "none" && (
          <div
            className={clsx("flex min-h-0 min-w-0 flex-col", !active && "flex-1")}
            style={active && { flex: `0 0 ${sideSize}px` }}
          >
            {side === "search" ? (
              <SearchFiles ref={searchField} agentId={agent.id} onOpen={open} />
            ) : (
              <FileTree
                ref={tree}
                agent={agent}
                roots={roots}
                shown={shown}
                onOpen={open}
                onAction={(action) => setActing({ ...action, inTree: true })}
              />
            )}
          </div>
        )}
        {side !== "none" && active && (
          <Splitter
            label="Size of the list of files"
            pane={beside ? "left" : "top"}
            size={sideSize}
            {...limits}
            onResize={(to) => useDesks.setState({ [setting]: to })}
          />
        )}
        {active && (
          <div className="flex min-h-0 min-w-0 flex-1 flex-col">
            <FileTabs {...desk} agentId={agent.id} onOpen={show} onClose={close} />
            <OpenFile key={keyOf(agent.id, active)} agent={agent} file={active} aim={aim} onAim={setAim} />
          </div>
        )}
      </div>
      {closing && (
        <CloseFileDialog
          unsaved={closing}
          onDone={(agreed) => {
            setClosing(undefined);
            if (agreed) closeTab(agent.id, closing.file);
            else openTab(agent.id, closing.file);
            afterDialog(focus);
          }}
        />
      )}
      {acting && (
        <EntryDialog
          {...acting}
          agent={agent}
          onClose={(created) => {
            setActing(undefined);
            afterDialog(() => (created ? open(created) : acting.inTree ? focusSide({}) : focus()));
          }}
        />
      )}
    </>
  );
}
