import type { Feature } from "@/state/commands";
import { activeComposer } from "@/state/drafts";
import { ArrowLeftRight, AtSign, Hammer, Paperclip, SquareSlash } from "lucide-react";

const group = "Composer";

export const composerFeature: Feature = {
  commands: () => [
    { id: "mention-file", label: "Mention a file…", group, icon: AtSign, run: activeComposer.mention },
    { id: "attach-images", label: "Attach images…", group, icon: Paperclip, run: activeComposer.attach },
    {
      id: "slash-commands",
      label: "Choose a slash command…",
      group,
      icon: SquareSlash,
      run: activeComposer.listCommands,
    },
    { id: "next-mode", label: "Next mode", group, icon: Hammer, keys: ["Mod+."], run: activeComposer.nextMode },
    {
      id: "switch-harness",
      label: "Switch harness or model…",
      group,
      icon: ArrowLeftRight,
      run: activeComposer.switchHarness,
    },
  ],
  hints: [
    { group, label: "Send, queue or start", keys: ["Enter"] },
    { group, label: "Add a line", keys: ["Shift+Enter"] },
    { group, label: "Steer the turn, or start an agent and stay", keys: ["Mod+Enter"] },
    { group, label: "Mention a file or folder", keys: ["@"] },
    { group, label: "List the commands", keys: ["/"] },
    { group, label: "First in a task: run it in your cloud", keys: ["&"] },
    { group, label: "Earlier and later messages", keys: ["ArrowUp", "ArrowDown"] },
    { group, label: "Close a menu, or go back to your draft", keys: ["Escape"] },
  ],
};
