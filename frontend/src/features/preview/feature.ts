import type { Command, Feature } from "@/state/commands";
import { showPanel } from "@/state/panels";
import { ExternalLink, Link, Monitor, Play, RotateCw, ScrollText, Smartphone, Square } from "lucide-react";

/** The pane carries each out, as a request that is named after the command. */
const actions = [
  { id: "run-script", label: "Start or restart the run script", icon: Play, keys: ["Mod+Shift+D"] },
  { id: "stop-script", label: "Stop the run script", icon: Square },
  { id: "toggle-script-log", label: "Show or hide the run script’s log", icon: ScrollText },
  { id: "reload-preview", label: "Reload the preview", icon: RotateCw },
  { id: "preview-address", label: "Go to a path in the preview", icon: Link },
  { id: "preview-narrow", label: "Preview at a phone’s width", icon: Smartphone },
  { id: "preview-wide", label: "Preview at a desktop’s width", icon: Monitor },
  { id: "preview-in-browser", label: "Open the preview in the browser", icon: ExternalLink },
] as const satisfies Omit<Command, "group">[];

export type PreviewAction = (typeof actions)[number]["id"] | "focus";

export const previewFeature: Feature = {
  commands: (agent) =>
    actions.map((action) => ({
      ...action,
      group: "Preview",
      run: agent && !agent.discarded ? () => showPanel(agent.id, "preview", { action: action.id }) : undefined,
    })),
};
