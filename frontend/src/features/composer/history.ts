import { conversation } from "@/state/conversations";
import { draftOf, setDraft } from "@/state/drafts";
import { storage } from "@/state/storage";

const storageKey = "spinney.history";
const maxEntries = 300;
// The storage is small, and drafts need it more.
const maxCharacters = 400_000;

type Sent = [draftKey: string, text: string];

function readSent(): Sent[] {
  try {
    const stored = JSON.parse(storage.getItem(storageKey) ?? "[]") as unknown[];
    return stored.filter((entry): entry is Sent => Array.isArray(entry) && typeof entry[1] === "string");
  } catch {
    return [];
  }
}

export function remember(draftKey: string, text: string): void {
  if (!text.trim() || text.length > maxCharacters / 2) return;
  const all: Sent[] = [[draftKey, text], ...readSent().filter(([key, other]) => key !== draftKey || other !== text)];
  let room = maxCharacters;
  storage.setItem(
    storageKey,
    JSON.stringify(all.slice(0, maxEntries).filter(([, each]) => (room -= each.length) >= 0)),
  );
}

/** Newest first: what this box sent, and then the agent's prompts that came from elsewhere. */
function historyOf(draftKey: string): string[] {
  const own = readSent().flatMap(([key, text]) => (key === draftKey ? [text] : []));
  const prompts = conversation(draftKey)?.entries?.flatMap(({ item }) =>
    item.kind === "prompt" && item.text ? [item.text] : [],
  );
  return [...new Set([...own, ...(prompts ?? []).reverse()])];
}

/** The draft waits under this key while the box shows an earlier message, so that a reload keeps it too. */
export const asideKey = (draftKey: string) => `${draftKey}/aside`;

const walks = new Map<string, { texts: string[]; index: number }>();

function walkOf(draftKey: string) {
  const shown = draftOf(draftKey);
  // A reload in the middle of a walk leaves only the two texts.
  if (!walks.has(draftKey) && draftOf(asideKey(draftKey))) {
    remember(draftKey, shown);
    walks.set(draftKey, { texts: [...new Set([shown, ...historyOf(draftKey)])], index: 0 });
  }
  return walks.get(draftKey);
}

/** Whether the box holds an earlier message, as it was recalled. */
export function showsRecalled(draftKey: string): boolean {
  const walk = walkOf(draftKey);
  return walk?.texts[walk.index] === draftOf(draftKey);
}

/** Shows an earlier message, or a later one and at last the draft. It reports whether there was one. */
export function recall(draftKey: string, step: 1 | -1): boolean {
  const shown = draftOf(draftKey);
  const walk = walkOf(draftKey) ?? { texts: historyOf(draftKey).filter((text) => text !== shown), index: -1 };
  const index = walk.index + step;
  if (index === -1) return backToDraft(draftKey);
  const text = walk.texts[index];
  if (text === undefined) return false;
  if (walk.index < 0) setDraft(asideKey(draftKey), shown);
  else if (keepEdit(draftKey)) walk.texts[walk.index] = shown;
  walks.set(draftKey, { texts: walk.texts, index });
  setDraft(draftKey, text);
  return true;
}

/** A recalled message that was edited joins the history, so that leaving it loses nothing. */
function keepEdit(draftKey: string): boolean {
  const edited = !showsRecalled(draftKey) && draftOf(draftKey).trim() !== "";
  if (edited) remember(draftKey, draftOf(draftKey));
  return edited;
}

/** Ends a walk through the history, and reports whether there was one. */
export function backToDraft(draftKey: string): boolean {
  if (!walkOf(draftKey)) return false;
  keepEdit(draftKey);
  setDraft(draftKey, "");
  afterSending(draftKey);
  return true;
}

/** Gives back the draft that a recalled message stood in for. */
export function afterSending(draftKey: string): void {
  walks.delete(draftKey);
  const aside = draftOf(asideKey(draftKey));
  if (!aside) return;
  setDraft(draftKey, [aside, draftOf(draftKey)].filter(Boolean).join("\n\n"));
  setDraft(asideKey(draftKey), "");
}
