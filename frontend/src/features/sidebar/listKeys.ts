import type { KeyHint } from "@/state/commands";
import { openDialog } from "@/state/dialogs";
import { openBeside } from "@/state/tiles";
import { matches } from "@/ui/keys";
import type { KeyboardEvent } from "react";
import { actionsFor, firstActions, phrase } from "./actions";
import { isFiltering } from "./filter";
import { agentsIn, type SidebarRow } from "./groups";
import {
  focusList,
  hideFilter,
  select,
  selectedAgents,
  selectTo,
  setFamilyOpen,
  showFilter,
  toggleSelected,
  useInbox,
} from "./inbox";
import { perform, usePerforming } from "./perform";

const pageRows = 10;

interface At {
  rows: SidebarRow[];
  row: SidebarRow;
  index: number;
  element: HTMLElement;
}

type ListKey = Omit<KeyHint, "group"> & { run: (at: At, key: string) => void };

const steps: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -pageRows,
  PageDown: pageRows,
  Home: -Infinity,
  End: Infinity,
};

function step({ rows, index }: At, key: string): string {
  return rows[Math.max(0, Math.min(rows.length - 1, index + (steps[key] ?? 0)))]?.key ?? "";
}

function move(at: At, key: string): void {
  useInbox.setState({ anchor: step(at, key) });
  focusList(step(at, key));
}

function extend(at: At, key: string): void {
  if (selectedAgents().length === 0) useInbox.setState({ anchor: at.row.key });
  selectTo(step(at, key));
  focusList(step(at, key));
}

function fold({ rows, row, index, element }: At, key: string): void {
  const opening = key === "ArrowRight";
  if (row.kind === "heading") {
    if (row.open !== opening) element.click();
    return;
  }
  const next = rows[index + 1];
  const showsSome =
    next?.kind !== "heading" && next?.under === row.key && useInbox.getState().unfolded[row.key] !== false;
  if (row.fold && (opening || showsSome)) setFamilyOpen(row.key, opening);
  else if (!opening) focusList(row.under ?? row.group);
}

function toggle({ row, element }: At): void {
  if (row.kind === "agent") toggleSelected(row.key);
  else if (row.kind === "heading") element.click();
  else if (row.fold) setFamilyOpen(row.key, !row.fold.open);
}

function escape(): void {
  if (selectedAgents().length > 0) select([]);
  else if (isFiltering(useInbox.getState().filter)) hideFilter();
}

/** A Mac has no key for the context menu. */
function openMenu({ element }: At): void {
  const { left, bottom } = element.getBoundingClientRect();
  element.dispatchEvent(
    new MouseEvent("contextmenu", { bubbles: true, cancelable: true, clientX: left + 24, clientY: bottom }),
  );
}

const listKeys: ListKey[] = [
  { label: "Move in the list", keys: ["ArrowUp", "ArrowDown"], run: move },
  { label: "Move to its ends", keys: ["Home", "End"], run: move },
  { label: "Move by a page", keys: ["PageUp", "PageDown"], run: move },
  { label: "Fold or unfold a group", keys: ["ArrowLeft", "ArrowRight"], run: fold },
  { label: "Open beside", keys: ["Alt+Enter"], run: ({ row }) => row.kind === "agent" && openBeside(row.key) },
  { label: "Select", keys: ["X", "Space"], run: toggle },
  { label: "Select a range", keys: ["Shift+ArrowUp", "Shift+ArrowDown"], run: extend },
  { label: "Select all", keys: ["Mod+A"], run: ({ rows }) => select(agentsIn(rows)) },
  { label: "Clear the selection, then the filter", keys: ["Escape"], run: escape },
  { label: "Filter", keys: ["F"], run: showFilter },
  { label: "Open the row's menu", keys: ["M"], run: openMenu },
  {
    label: "Rename",
    keys: ["F2"],
    run: ({ row }) => row.kind === "agent" && openDialog({ kind: "rename", agent: row.agent }),
  },
  { label: "Undo the last action", keys: ["Z", "Mod+Z"], run: () => usePerforming.getState().undo?.() },
];

export const listHints: KeyHint[] = [
  ...listKeys,
  ...firstActions.flatMap(({ label, key }) => (key ? [{ label: phrase(label), keys: [key] }] : [])),
].map(({ label, keys }) => ({ group: "Sidebar", label: `In the list: ${label.toLowerCase().replace("…", "")}`, keys }));

export function onListKey(event: KeyboardEvent<HTMLElement>, rows: SidebarRow[]): void {
  const element = event.target;
  // A row's menu is drawn elsewhere, but its keys still bubble here.
  if (!(element instanceof HTMLElement) || !event.currentTarget.contains(element)) return;
  const index = rows.findIndex(({ key }) => key === element.dataset.row);
  const row = rows[index];
  if (!row) return;
  const pressed = (keys: string | undefined) => keys !== undefined && matches(keys.replace("Space", " "), event);
  const own = listKeys.find(({ keys }) => keys.some(pressed));
  if (own) {
    event.preventDefault();
    own.run({ rows, row, index, element }, event.key);
    return;
  }
  const selected = selectedAgents();
  const agents = selected.length > 0 ? selected : row.kind === "contest" ? row.contest.candidates : agentsIn([row]);
  const action = actionsFor(agents).find(({ key }) => pressed(key));
  if (!action) return;
  event.preventDefault();
  // A held key would go on to every row that takes this one's place.
  if (!event.repeat) perform(action, agents);
}
