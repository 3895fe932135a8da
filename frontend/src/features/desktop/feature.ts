import type { Command, Feature } from "@/state/commands";
import { showPanel } from "@/state/panels";
import { Camera, MousePointerClick, Play, Square, Video } from "lucide-react";

export const releaseKeys = "Shift+Escape";

/** The pane carries each out, as a request that is named after the command. */
const actions = [
  { id: "start-desktop", label: "Start the desktop", icon: Play },
  { id: "control-desktop", label: "Take or release control of the desktop", icon: MousePointerClick },
  { id: "screenshot-desktop", label: "Take a screenshot of the desktop", icon: Camera },
  { id: "record-desktop", label: "Start or stop recording the desktop", icon: Video },
  { id: "stop-desktop", label: "Stop the desktop", icon: Square },
] as const satisfies Omit<Command, "group">[];

export type DesktopAction = (typeof actions)[number]["id"] | "focus";

export const desktopFeature: Feature = {
  commands: (agent) =>
    actions.map((action) => ({
      ...action,
      group: "Desktop",
      run: agent && !agent.discarded ? () => showPanel(agent.id, "desktop", { action: action.id }) : undefined,
    })),
  hints: [{ label: "Release control of the desktop", group: "Desktop", keys: [releaseKeys] }],
};
