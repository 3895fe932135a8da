import { useEffect } from "react";
import { create } from "zustand";
import { storage } from "./storage";
import { useInActiveTile, useTiles } from "./tiles";

// Each draft is stored under its own key, so that two tabs do not overwrite each other's.
const storageKey = (key: string) => `spinney.draft.${key}`;

const useDrafts = create<Record<string, string>>(() => ({}));

// What another tab writes must not be hidden, and then overwritten, by the copy in memory.
if (typeof window === "object") {
  addEventListener("storage", ({ key, newValue }) => {
    if (key?.startsWith(storageKey(""))) useDrafts.setState({ [key.slice(storageKey("").length)]: newValue ?? "" });
  });
}

function readDraft(drafts: Record<string, string>, key: string): string {
  return drafts[key] ?? storage.getItem(storageKey(key)) ?? "";
}

/** Text that was typed and not yet sent. It survives navigation, failures and reloads. */
export function useDraft(key: string): string {
  return useDrafts((drafts) => readDraft(drafts, key));
}

export function draftOf(key: string): string {
  return readDraft(useDrafts.getState(), key);
}

export function setDraft(key: string, text: string): void {
  if (text) storage.setItem(storageKey(key), text);
  else storage.removeItem(storageKey(key));
  useDrafts.setState({ [key]: text });
}

/** Removes what was sent, and keeps whatever was typed while it was on its way. */
export function clearSent(key: string, sent: string): void {
  const draft = draftOf(key);
  if (draft.startsWith(sent)) setDraft(key, draft.slice(sent.length).trimStart());
}

/** Puts text after whatever is being typed. */
export function appendToDraft(key: string, text: string): void {
  setDraft(key, [draftOf(key).trimEnd(), text].filter(Boolean).join("\n\n"));
}

export interface Dropped {
  files?: File[];
  /** Absolute, on this computer. */
  paths?: string[];
}

/** What the rest of the window can ask of the box in the active tile. Each part is absent where it does not apply. */
interface ComposerActions {
  drop?: (dropped: Dropped) => void;
  attach?: () => void;
  mention?: () => void;
  listCommands?: () => void;
  nextMode?: () => void;
  switchHarness?: () => void;
}

export const activeComposer: ComposerActions = {};

/** Offers an action for as long as its component is mounted in the active tile. */
export function useComposerAction<Name extends keyof ComposerActions>(name: Name, action: ComposerActions[Name]): void {
  const active = useInActiveTile();
  useEffect(() => {
    if (!active || !action) return;
    activeComposer[name] = action;
    return () => {
      if (activeComposer[name] === action) activeComposer[name] = undefined;
    };
  });
}

/** Images are attached, and paths become mentions. */
export function dropOnComposer(dropped: Dropped): void {
  activeComposer.drop?.(dropped);
}

/** Marks the field that focusComposer finds. */
export const composerMark = { "data-composer": true };

/** For when the control that had the focus goes away. With tiles, it is the active one's. */
export function focusComposer(): void {
  const tile = document.querySelector(`[data-tile="${CSS.escape(useTiles.getState().active)}"]`);
  (tile ?? document).querySelector<HTMLElement>("[data-composer]")?.focus();
}
