import type { Feature } from "@/state/commands";
import { openForgeSignIn } from "@/state/forges";
import { GitPullRequest } from "lucide-react";
import { ForgeDialogs } from "./ForgeDialogs";

export const forgesFeature: Feature = {
  commands: () => [
    { id: "add-forge", label: "Add a forge…", group: "Settings", icon: GitPullRequest, run: () => openForgeSignIn() },
  ],
  Overlay: ForgeDialogs,
};
