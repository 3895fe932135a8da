import { showToast } from "@/ui/toasts";
import type { FileRef, FormerFile } from "@sdk";
import { createStore, del, entries, set, type UseStore } from "idb-keyval";
import { create } from "zustand";

/** Text that was typed and not yet saved. */
export interface Unsaved {
  agentId: string;
  file: FileRef;
  text: string;
  /** The file as it was when the typing began. */
  base: FormerFile & { version: string };
}

export const useUnsaved = create<{ byKey: ReadonlyMap<string, Unsaved>; loaded: boolean }>(() => ({
  byKey: new Map(),
  loaded: false,
}));

export function keyOf(agentId: string, { root, path }: FileRef): string {
  return JSON.stringify([agentId, root, path]);
}

export function unsavedIn(agentId: string, file: FileRef): Unsaved | undefined {
  return useUnsaved.getState().byKey.get(keyOf(agentId, file));
}

// IndexedDB, since one file can be larger than all of localStorage.
let database: UseStore | undefined;
let loading: Promise<void> | undefined;
let warned = false;

export function loadUnsaved(): void {
  loading ??= (async () => {
    try {
      database = createStore("spinney.unsaved", "files");
      useUnsaved.setState({ byKey: new Map(await entries<string, Unsaved>(database)) });
    } catch {
      // The first edit warns of it.
    }
    useUnsaved.setState({ loaded: true });
  })();
}

export function setUnsaved(agentId: string, file: FileRef, edit: Pick<Unsaved, "text" | "base"> | undefined): void {
  const key = keyOf(agentId, file);
  const byKey = new Map(useUnsaved.getState().byKey);
  if (edit) byKey.set(key, { agentId, file, text: edit.text, base: edit.base });
  else if (!byKey.delete(key)) return;
  useUnsaved.setState({ byKey });
  void store(key);
}

const storing = new Set<string>();

/** Writes at once, so that a reload loses nothing, but keeps only one write of a file in flight. */
async function store(key: string): Promise<void> {
  if (storing.has(key)) return;
  storing.add(key);
  const latest = () => useUnsaved.getState().byKey.get(key);
  try {
    let written;
    do {
      written = latest();
      await (written ? set(key, written, database) : del(key, database));
    } while (written !== latest());
  } catch {
    const lines = ["This window cannot store it. Save before you reload or close it."];
    if (!warned) showToast({ level: "warning", title: "Unsaved text is kept only in memory", lines });
    warned = true;
  }
  storing.delete(key);
}
