import type { Command, Feature } from "@/state/commands";
import { Keyboard, SquareChevronRight, TextSearch } from "lucide-react";
import { open, paletteKeys } from "./opened";
import { PaletteOverlay } from "./PaletteOverlay";
import { windowCommands } from "./windowCommands";

const group = "General";

const own: Command[] = [
  {
    id: "palette",
    label: "Open the palette",
    group,
    icon: SquareChevronRight,
    keys: paletteKeys,
    run: () => open({ view: "palette" }),
  },
  {
    id: "search-history",
    label: "Search all history…",
    group,
    icon: TextSearch,
    keys: ["Mod+Shift+H"],
    run: () => open({ view: "search" }),
  },
  {
    id: "shortcuts",
    label: "Keyboard shortcuts",
    group,
    icon: Keyboard,
    keys: ["Mod+/", "?"],
    run: () => open({ view: "shortcuts" }),
  },
];

export const paletteFeature: Feature = {
  commands: () => [...own, ...windowCommands()],
  hints: [{ label: "In the palette: open beside", group, keys: ["Mod+Enter"] }],
  Overlay: PaletteOverlay,
};
