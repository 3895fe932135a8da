import { api } from "@/state/connection";
import { onDaemonEvents } from "@/state/events";
import { announce } from "@/state/operations";
import { fileId } from "@/ui/roots";
import type { FileRef } from "@sdk";
import { arrange, deskOf, reveal } from "./desks";
import { fileOf, folderOf, isWithin, moved } from "./paths";
import { refreshFiles } from "./queries";
import { dropUnsaved } from "./saving";
import { withMoved, withoutTab, type Tabs } from "./tabs";
import { setUnsaved, unsavedIn, useUnsaved, type Unsaved } from "./unsaved";

export async function createFile(agentId: string, file: FileRef): Promise<FileRef> {
  await api().saveFile(agentId, { ...file, text: "", version: "" });
  refreshFiles(agentId);
  return file;
}

export function unsavedWithin(agentId: string, entry: FileRef): Unsaved[] {
  return [...useUnsaved.getState().byKey.values()].filter(
    (each) => each.agentId === agentId && isWithin(each.file, entry),
  );
}

/** A tab with unsaved text stays, and offers to bring its file back. */
export async function deleteEntry(agentId: string, entry: FileRef): Promise<void> {
  const { operation } = await api().deleteFile(agentId, entry);
  const desk = deskOf(agentId);
  const gone = desk.tabs.filter((tab) => isWithin(tab, entry) && !unsavedIn(agentId, tab));
  arrange(agentId, {
    ...gone.reduce<Tabs>(withoutTab, desk),
    cursor: fileId({ ...entry, path: folderOf(entry.path) }),
  });
  refreshFiles(agentId);
  announce(operation);
}

export async function renameEntry(agentId: string, from: FileRef, path: string): Promise<void> {
  const { operation } = await api().renameFile(agentId, { ...from, to: path });
  if (operation) follow(agentId, operation.id, from, { ...from, path });
  announce(operation);
}

/** Takes tabs, unsaved text and open folders along with a rename, and back again if that is undone. */
function follow(agentId: string, rename: string, from: FileRef, to: FileRef): void {
  for (const edit of unsavedWithin(agentId, from)) {
    const file = moved(edit.file, from, to);
    const inTheWay = unsavedIn(agentId, file);
    if (inTheWay) dropUnsaved(inTheWay);
    setUnsaved(agentId, file, edit);
    setUnsaved(agentId, edit.file, undefined);
  }
  const desk = deskOf(agentId);
  const unfolded = desk.unfolded.map((id) => fileId(moved(fileOf(id), from, to)));
  arrange(agentId, { ...withMoved(desk, from, to), unfolded });
  reveal(agentId, to);
  refreshFiles(agentId);
  const stop = onDaemonEvents((events) => {
    const undo = events.find(({ operation }) => operation?.undoes === rename && operation.state === "done")?.operation;
    if (!undo) return;
    stop();
    follow(agentId, undo.id, to, from);
  });
}
