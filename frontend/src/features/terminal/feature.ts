import type { Command, Feature } from "@/state/commands";
import { setPanel, showPanel } from "@/state/panels";
import { terminalKeys } from "@/state/terminal/keys";
import { useScreenReader } from "@/state/terminal/screenReader";
import { rootName } from "@/ui/roots";
import type { Agent } from "@sdk";
import { ArrowLeft, ArrowRight, Ear, History, Plus, Search, SquareTerminal, X } from "lucide-react";
import { useWantedView, type View } from "./wantedView";

const group = "Terminal";

function commands(agent: Agent | undefined): Command[] {
  const ask = (action: string, root?: string) => agent && (() => showPanel(agent.id, "terminal", { action, root }));
  const show = (view: View) =>
    agent?.terminal
      ? () => {
          setPanel(agent.id, { inFront: false });
          useWantedView.setState({ agentId: agent.id, view });
        }
      : undefined;
  const checkouts = agent && agent.checkouts.length > 1 ? agent.checkouts : [];
  const { on } = useScreenReader.getState();
  return [
    { id: "new-terminal", label: "New terminal", group, icon: Plus, keys: ["Ctrl+Shift+`"], run: ask("new") },
    ...checkouts.map(({ root }, index): Command => {
      return {
        id: `new-terminal-${index}`,
        label: `New terminal in ${rootName(root, checkouts)}`,
        group,
        icon: Plus,
        run: ask("new", root),
      };
    }),
    {
      id: "next-terminal",
      label: "Next terminal",
      group,
      icon: ArrowRight,
      keys: ["Mod+Alt+Shift+PageDown"],
      run: ask("next"),
    },
    {
      id: "previous-terminal",
      label: "Previous terminal",
      group,
      icon: ArrowLeft,
      keys: ["Mod+Alt+Shift+PageUp"],
      run: ask("previous"),
    },
    { id: "agent-terminal", label: "Type into the terminal agent", group, icon: SquareTerminal, run: show("terminal") },
    { id: "agent-turns", label: "Show the terminal agent’s turns", group, icon: History, run: show("turns") },
    { id: "find-in-terminal", label: "Find in the terminal", group, icon: Search, run: ask("find") },
    { id: "close-terminal", label: "Close the terminal", group, icon: X, run: ask("close") },
    {
      id: "terminal-screen-reader",
      label: `Switch ${on ? "off" : "on"} screen reader support in terminals`,
      group,
      icon: Ear,
      run: () => useScreenReader.setState({ on: !on }),
    },
  ];
}

export const terminalFeature: Feature = {
  commands,
  hints: [
    { label: "Leave the terminal", group, keys: terminalKeys.leave },
    { label: "Copy from the terminal", group, keys: terminalKeys.copy },
    { label: "Paste into the terminal", group, keys: terminalKeys.paste },
    { label: "Find, while in a terminal", group, keys: terminalKeys.find },
  ],
};
