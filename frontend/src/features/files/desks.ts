import { openInIde } from "@/state/ide";
import { storage } from "@/state/storage";
import { fileId } from "@/ui/roots";
import type { Agent, FileRef, FileSearch } from "@sdk";
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { foldersAbove } from "./paths";
import { withoutTab, withTab, type Tabs } from "./tabs";

/** How one agent's Files pane is arranged. */
export interface Desk extends Tabs {
  side: "tree" | "search" | "none";
  /** The IDs of the open folders. */
  unfolded: string[];
  /** The key of the tree's row that the keyboard is on. */
  cursor?: string;
  search: FileSearch;
}

interface Desks {
  recent: [agent: string, Desk][];
  wrapLines: boolean;
  sideWidth?: number;
  treeHeight?: number;
  searchHeight?: number;
}

const remembered = 50;
const firstDesk: Desk = { tabs: [], side: "tree", unfolded: [], search: { text: "" } };

export const useDesks = create<Desks>()(
  persist((): Desks => ({ recent: [], wrapLines: false }), {
    name: "spinney.files",
    storage: createJSONStorage(() => storage),
  }),
);

export function deskOf(agentId: string, { recent }: Desks = useDesks.getState()): Desk {
  return recent.find(([id]) => id === agentId)?.[1] ?? firstDesk;
}

export function useDesk(agentId: string): Desk {
  return useDesks((desks) => deskOf(agentId, desks));
}

export function arrange(agentId: string, change: Partial<Desk>): void {
  const others = useDesks.getState().recent.filter(([id]) => id !== agentId);
  useDesks.setState({ recent: [[agentId, { ...deskOf(agentId), ...change }], ...others.slice(0, remembered - 1)] });
}

/** Puts the tree's cursor on a file or folder, and opens the folders above it. */
export function reveal(agentId: string, { root, path }: FileRef): void {
  const above = foldersAbove(path).map((folder) => fileId({ root, path: folder }));
  arrange(agentId, { cursor: fileId({ root, path }), unfolded: [...new Set([...deskOf(agentId).unfolded, ...above])] });
}

export function openTab(agentId: string, { root, path }: FileRef, glance = false): void {
  arrange(agentId, withTab(deskOf(agentId), { root, path }, glance));
  reveal(agentId, { root, path });
}

export function closeTab(agentId: string, file: FileRef): void {
  const left = withoutTab(deskOf(agentId), file);
  arrange(agentId, { ...left, cursor: fileId(left.active ?? file) });
}

/** Where the caret is in each agent's editor. */
export const caretLines = new Map<string, number>();

/** Opens the checkout, at the caret if the editor shows a file. */
export function openCaretInIde(agent: Agent): void {
  const line = caretLines.get(agent.id);
  openInIde(agent, line === undefined ? {} : { ...deskOf(agent.id).active, line });
}

/** The dialog that finds a file by name, while it is open. */
export const useQuickOpen = create<{ opened?: { agentId: string; typed: string } }>(() => ({}));

export function quickOpen(agentId: string, typed = ""): void {
  useQuickOpen.setState({ opened: { agentId, typed } });
}
