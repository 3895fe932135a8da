import { isUnderWay } from "@/state/agentFacts";
import { openAutopilot, stopAutopilot } from "@/state/autopilot";
import type { Command, Feature } from "@/state/commands";
import { openLink } from "@/state/Link";
import { showPanel } from "@/state/panels";
import { canPublish, isOnAutopilot, leadingPull } from "@/state/pullFacts";
import { copyText } from "@/ui/Copy";
import { showFailure, showToast, toastOnFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";
import {
  GitMerge,
  GitPullRequestArrow,
  GitPullRequestCreate,
  Link2,
  Navigation,
  NavigationOff,
  SquareArrowOutUpRight,
} from "lucide-react";
import { AutopilotBanner } from "./AutopilotBanner";
import { AutopilotOverlay } from "./AutopilotDialog";
import { changePolicy } from "./policy";

function setWhenFinished(agent: Agent, whenFinished: boolean): void {
  const title = whenFinished ? "It opens a pull request when it finishes" : "It opens no pull request by itself";
  changePolicy(agent, { whenFinished }).then(
    () => showToast({ level: "done", title }),
    (thrown: unknown) => {
      showFailure("Could not change that", thrown);
      showPanel(agent.id, "pull"); // its switch has the buttons that mend a refusal
    },
  );
}

function commandsOf(agent: Agent | undefined): Command[] {
  if (!agent) return [];
  const [able, link] = [canPublish(agent), leadingPull(agent)];
  const opened = link?.state === "open";
  const whenFinished = agent.pullRequestPolicy?.whenFinished === true;
  const command = (id: string, label: string, icon: Command["icon"], applies: unknown, run: () => void): Command[] =>
    applies ? [{ id, label, icon, group: "Pull request", run }] : [];
  return [
    command("new-pull-request", "Open a pull request…", GitPullRequestCreate, able && !opened, () =>
      showPanel(agent.id, "pull", { action: "focus" }),
    ),
    command("merge-pull-request", "Merge the pull request…", GitMerge, able && opened && !link.draft, () =>
      showPanel(agent.id, "pull", { action: "merge" }),
    ),
    command("view-pull-request", "View the pull request in the browser", SquareArrowOutUpRight, link, () =>
      openLink(link?.url ?? ""),
    ),
    command("copy-pull-request", "Copy the pull request’s link", Link2, link, () => copyText("link", link?.url ?? "")),
    command("start-autopilot", "Start autopilot…", Navigation, able && !isOnAutopilot(agent), () => {
      void openAutopilot(agent);
    }),
    command("stop-autopilot", "Stop autopilot", NavigationOff, isOnAutopilot(agent), () =>
      toastOnFailure("Could not stop autopilot", stopAutopilot(agent)),
    ),
    command(
      "open-when-finished",
      whenFinished ? "Do not open a PR when finished" : "Open a PR when finished",
      GitPullRequestArrow,
      able,
      () => setWhenFinished(agent, !whenFinished),
    ),
  ].flat();
}

export const pullFeature: Feature = {
  commands: commandsOf,
  // The menu is long already, so it has only what fits the moment.
  agentActions: (agent) => {
    const opened = leadingPull(agent)?.state === "open";
    const wanted = ["view-pull-request", "stop-autopilot", opened ? "start-autopilot" : "new-pull-request"];
    if (isUnderWay(agent) || agent.pullRequestPolicy?.whenFinished) wanted.push("open-when-finished");
    return commandsOf(agent).flatMap(({ id, label, icon, run }) =>
      wanted.includes(id) && icon && run ? [{ label, icon, run }] : [],
    );
  },
  hints: [{ label: "Post a reply or a comment", group: "Pull request", keys: ["Mod+Enter"] }],
  Banner: AutopilotBanner,
  Overlay: AutopilotOverlay,
};
