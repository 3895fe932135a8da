import type { Feature } from "@/state/commands";
import { Undo2 } from "lucide-react";
import { chooseOperation, UndoPicker } from "./UndoPicker";

export const activityFeature: Feature = {
  commands: () => [
    { id: "undo-operation", label: "Undo an operation…", group: "General", icon: Undo2, run: chooseOperation },
  ],
  Overlay: UndoPicker,
};
