import { api } from "@/state/connection";
import { queryClient, refresh } from "@/state/queries";
import { showToast } from "@/ui/toasts";
import { ApiError, asApiError, type FileRef, type ReadFile } from "@sdk";
import { create } from "zustand";
import { openTab } from "./desks";
import { nameOf } from "./paths";
import { fileQuery } from "./queries";
import { keyOf, setUnsaved, unsavedIn, type Unsaved } from "./unsaved";

interface Saving {
  underWay?: Promise<boolean>;
  error?: unknown;
}

const unanswered = "Not saved, since the daemon did not answer. Your text is kept here: save it again.";

/** By the key of the file. */
export const useSaving = create<Record<string, Saving | undefined>>(() => ({}));

/**
 * Saves a file's unsaved text over the version that it was typed in, or over one that the user has chosen to replace.
 * It resolves to whether that worked. A failure is shown above the editor.
 */
export function save(agentId: string, file: FileRef, over?: string): Promise<boolean> {
  const key = keyOf(agentId, file);
  const earlier = useSaving.getState()[key]?.underWay ?? Promise.resolve();
  const finish = (error?: unknown) => {
    if (useSaving.getState()[key]?.underWay === underWay) useSaving.setState({ [key]: { error } });
    return error === undefined;
  };
  const underWay = earlier.then(() => send(agentId, file, over)).then(() => finish(), finish);
  useSaving.setState({ [key]: { underWay } });
  return underWay;
}

export function forgetSaveError(agentId: string, file: FileRef): void {
  const key = keyOf(agentId, file);
  if (useSaving.getState()[key]?.error) useSaving.setState({ [key]: undefined });
}

async function send(agentId: string, file: FileRef, over: string | undefined): Promise<void> {
  const sent = unsavedIn(agentId, file);
  if (!sent) return;
  const { text } = sent;
  const version = over ?? sent.base.version;
  const { encoding, bom, lineEndings, strayBytes, crlfLines, executable } = sent.base;
  const was = version
    ? undefined
    : { text: sent.base.text, encoding, bom, lineEndings, strayBytes, crlfLines, executable };
  let saved;
  try {
    saved = await api().saveFile(agentId, { ...file, text, version, was });
  } catch (thrown) {
    const { code } = asApiError(thrown);
    if (code === "changed_meanwhile") await refresh(fileQuery(agentId, file).queryKey);
    throw code === "unreachable" ? new ApiError({ code, message: unanswered }) : thrown;
  }
  await showSaved(agentId, file, { ...saved, text });
  const typed = unsavedIn(agentId, file)?.text ?? text;
  setUnsaved(agentId, file, typed === text ? undefined : { text: typed, base: { ...saved, text } });
}

/** Unsaved text is judged against the file as last read, so that must not wait for a read. */
async function showSaved(agentId: string, file: FileRef, saved: Omit<ReadFile, "kind">) {
  const { queryKey } = fileQuery(agentId, file);
  await queryClient.cancelQueries({ queryKey });
  queryClient.setQueryData(queryKey, { ...saved, kind: "text" as const });
  // The agent may have written since, and the read that would have shown it was just cancelled.
  void refresh(queryKey);
}

/** Saves the replaced text again, provided that the file is still as Keep mine left it, and returns to the clash. */
export async function putBack(mine: Unsaved, theirText: string): Promise<void> {
  const { agentId, file } = mine;
  const now = await api().readFile(agentId, file);
  if (now.text !== mine.text) throw new Error("The file has changed again since you saved it.");
  const saved = await api().saveFile(agentId, { ...file, text: theirText, version: now.version });
  await showSaved(agentId, file, { ...saved, text: theirText });
  setUnsaved(agentId, file, { text: unsavedIn(agentId, file)?.text ?? mine.text, base: mine.base });
  openTab(agentId, file);
}

export function dropUnsaved(dropped: Unsaved): void {
  const { agentId, file } = dropped;
  setUnsaved(agentId, file, undefined);
  const run = () => {
    const typedSince = unsavedIn(agentId, file);
    if (typedSince) dropUnsaved(typedSince); // which has an Undo of its own
    setUnsaved(agentId, file, dropped);
    openTab(agentId, file);
  };
  showToast({ level: "done", title: `Dropped your edits to ${nameOf(file.path)}`, action: { label: "Undo", run } });
}
