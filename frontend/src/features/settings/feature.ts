import type { Command, Feature } from "@/state/commands";
import { prefer } from "@/state/preferences";
import { navigate, settingsTabs } from "@/state/route";
import { Settings } from "lucide-react";
import { tabLabels, themes } from "./names";

const group = "Settings";

const commands: Command[] = [
  {
    id: "settings",
    label: "Settings",
    group,
    icon: Settings,
    keys: ["Mod+,"],
    run: () => navigate({ screen: "settings" }),
  },
  ...settingsTabs.map((tab): Command => {
    const run = () => navigate({ screen: "settings", tab });
    return { id: `settings-${tab}`, label: `Settings: ${tabLabels[tab]}`, group, icon: Settings, run };
  }),
  ...themes.map(({ value, label, Icon }): Command => {
    return { id: `theme-${value}`, label: `Theme: ${label}`, group, icon: Icon, run: () => prefer({ theme: value }) };
  }),
];

export const settingsFeature: Feature = { commands: () => commands };
