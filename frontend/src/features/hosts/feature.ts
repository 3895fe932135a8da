import type { Feature } from "@/state/commands";
import { showHostDialog } from "@/state/hosts";
import { Server } from "lucide-react";
import { HostDialogs } from "./HostDialogs";

export const hostsFeature: Feature = {
  commands: () => [
    {
      id: "add-host",
      label: "Add a host…",
      group: "Settings",
      icon: Server,
      run: () => showHostDialog({ kind: "edit" }),
    },
  ],
  Overlay: HostDialogs,
};
