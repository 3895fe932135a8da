import {
  ArrowDown,
  ArrowUp,
  Check,
  ChevronDown,
  ChevronRight,
  ChevronsDownUp,
  ChevronsUpDown,
  Columns2,
  Copy,
  ExternalLink,
  FileDiff,
  FileText,
  GitCommitHorizontal,
  GitMerge,
  ListChecks,
  ListFilter,
  ListTree,
  MessageSquare,
  MessageSquarePlus,
  Pilcrow,
  Redo2,
  Send,
  Trash2,
  Undo2,
  UnfoldVertical,
  type LucideIcon,
} from "lucide-react";

export interface Action {
  label: string;
  /** One with an icon is also a command, which the palette offers. */
  icon?: LucideIcon;
  /** These work while the pane has the focus. */
  paneKeys?: string[];
  /** These work anywhere. */
  keys?: string[];
  /** Whether holding its key down does it again. */
  repeats?: boolean;
}

const table = {
  "next-line": { label: "Next line", paneKeys: ["J", "ArrowDown"], repeats: true },
  "previous-line": { label: "Previous line", paneKeys: ["K", "ArrowUp"], repeats: true },
  "extend-down": { label: "Extend the range down", paneKeys: ["Shift+J", "Shift+ArrowDown"], repeats: true },
  "extend-up": { label: "Extend the range up", paneKeys: ["Shift+K", "Shift+ArrowUp"], repeats: true },
  "leave-range": { label: "Leave the range", paneKeys: ["Escape"] },
  "next-hunk": { label: "Next hunk", icon: ArrowDown, paneKeys: ["H"], repeats: true },
  "previous-hunk": { label: "Previous hunk", icon: ArrowUp, paneKeys: ["Shift+H"], repeats: true },
  "next-changed-file": { label: "Next changed file", icon: ArrowDown, paneKeys: ["F"], repeats: true },
  "previous-changed-file": { label: "Previous changed file", icon: ArrowUp, paneKeys: ["Shift+F"], repeats: true },
  "fold-file": { label: "Fold the file", icon: ChevronRight, paneKeys: ["ArrowLeft"] },
  "unfold-file": { label: "Unfold the file", icon: ChevronDown, paneKeys: ["ArrowRight"] },
  "fold-all-files": { label: "Fold all files", icon: ChevronsDownUp, paneKeys: ["Shift+ArrowLeft"] },
  "unfold-all-files": { label: "Unfold all files", icon: ChevronsUpDown, paneKeys: ["Shift+ArrowRight"] },
  "expand-context": { label: "Show more lines around the hunk", icon: UnfoldVertical, paneKeys: ["E"] },
  "expand-file": { label: "Show the whole file", icon: UnfoldVertical, paneKeys: ["Shift+E"] },
  "toggle-viewed": { label: "Mark the file as viewed, or not", icon: Check, paneKeys: ["V"] },
  comment: { label: "Comment on the line, range or file", icon: MessageSquarePlus, paneKeys: ["C"] },
  "open-at-cursor": { label: "Edit the line’s comment, or open the file’s diff", paneKeys: ["Enter"] },
  "delete-comment": { label: "Delete the line’s comment", icon: Trash2, paneKeys: ["Delete", "Backspace"] },
  "next-comment": { label: "Next comment", icon: MessageSquare, paneKeys: ["Shift+C"], repeats: true },
  "send-comments": { label: "Send comments to the agent", icon: Send, paneKeys: ["Shift+S"] },
  "revert-hunk": { label: "Revert the hunk", icon: Undo2, paneKeys: ["R"] },
  "revert-file": { label: "Revert the file", icon: Undo2, paneKeys: ["Shift+R"] },
  "undo-revert": { label: "Undo the last revert", icon: Redo2, paneKeys: ["U"] },
  "choose-hunk": { label: "Choose the hunk to commit", icon: ListChecks, paneKeys: ["X"] },
  "choose-file": { label: "Choose the file to commit or apply", icon: ListChecks, paneKeys: ["Shift+X"] },
  commit: { label: "Commit…", icon: GitCommitHorizontal, keys: ["Mod+Shift+S"] },
  "update-from-base": { label: "Update from the base branch…", icon: GitMerge, paneKeys: ["B"] },
  "open-change-in-files": { label: "Open the changed file in Files", icon: FileText, paneKeys: ["O"] },
  "open-change-in-ide": { label: "Open the changed file in IDE", icon: ExternalLink, paneKeys: ["Shift+O"] },
  "copy-change-path": { label: "Copy the changed file’s path", icon: Copy, paneKeys: ["Y"] },
  "filter-changes": { label: "Filter the changed files", icon: ListFilter, paneKeys: ["T"] },
  "toggle-file-tree": { label: "Show or hide the changed files", icon: ListTree, paneKeys: ["Shift+T"] },
  "toggle-whitespace": { label: "Ignore whitespace, or not", icon: Pilcrow, paneKeys: ["W"] },
  "toggle-split": { label: "Show diffs side by side, or unified", icon: Columns2, paneKeys: ["S"] },
  "review-all": { label: "Review all changes", icon: FileDiff, paneKeys: ["1"] },
  "review-uncommitted": { label: "Review uncommitted changes", icon: FileDiff, paneKeys: ["2"] },
  "review-latest-turn": { label: "Review the latest turn", icon: FileDiff, paneKeys: ["3"] },
} satisfies Record<string, Action>;

export type ActionId = keyof typeof table;

export const actions = Object.entries<Action>(table).map(([id, action]) => ({ ...action, id: id as ActionId }));
