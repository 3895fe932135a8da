import type { PaneProps, PanelTab } from "@/state/panels";
import {
  FileDiff,
  Files,
  GitPullRequest,
  Globe,
  ListChecks,
  Monitor,
  SquareTerminal,
  Workflow,
  type LucideIcon,
} from "lucide-react";
import { lazy, type ComponentType } from "react";

interface PaneKind {
  label: string;
  /** For "Could not show …". */
  name: string;
  icon: LucideIcon;
  keys: string[];
  Pane: ComponentType<PaneProps>;
}

export const panes: Record<PanelTab, PaneKind> = {
  changes: {
    label: "Changes",
    name: "the changes",
    icon: FileDiff,
    keys: ["Mod+2"],
    Pane: lazy(() => import("@/features/review/ChangesPane")),
  },
  files: {
    label: "Files",
    name: "the files",
    icon: Files,
    keys: ["Mod+3"],
    Pane: lazy(() => import("@/features/files/FilesPane")),
  },
  terminal: {
    label: "Terminal",
    name: "the terminal",
    icon: SquareTerminal,
    keys: ["Mod+4", "Ctrl+`"],
    Pane: lazy(() => import("@/features/terminal/TerminalPane")),
  },
  preview: {
    label: "Preview",
    name: "the preview",
    icon: Globe,
    keys: ["Mod+5"],
    Pane: lazy(() => import("@/features/preview/PreviewPane")),
  },
  checks: {
    label: "Checks",
    name: "the checks and evidence",
    icon: ListChecks,
    keys: ["Mod+6"],
    Pane: lazy(() => import("./ChecksPane")),
  },
  plan: {
    label: "Plan",
    name: "the plan and subagents",
    icon: Workflow,
    keys: ["Mod+7"],
    Pane: lazy(() => import("./PlanPane")),
  },
  pull: {
    label: "Pull request",
    name: "the pull request",
    icon: GitPullRequest,
    keys: ["Mod+8"],
    Pane: lazy(() => import("@/features/pull/PullPane")),
  },
  desktop: {
    label: "Desktop",
    name: "the desktop",
    icon: Monitor,
    keys: ["Mod+9"],
    Pane: lazy(() => import("@/features/desktop/DesktopPane")),
  },
};
