import type { ThemeChoice } from "@/state/preferences";
import type { SettingsTab } from "@/state/route";
import type { Segment } from "@/ui/Segments";
import { Monitor, Moon, Sun } from "lucide-react";

export const tabLabels: Record<SettingsTab, string> = {
  general: "General",
  harnesses: "Harnesses",
  hosts: "Hosts",
  forges: "Forges",
  parallel: "Parallel work",
  limits: "Limits",
  safety: "Safety",
  storage: "Storage",
};

export const themes: Segment<ThemeChoice>[] = [
  { value: "system", label: "System", Icon: Monitor },
  { value: "light", label: "Light", Icon: Sun },
  { value: "dark", label: "Dark", Icon: Moon },
];
