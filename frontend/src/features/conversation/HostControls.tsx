import { canChangeHost, describeLink, hostIcon, isUnreachable, localHost } from "@/state/hostFacts";
import { useHost } from "@/state/hosts";
import { moveToCloud, openMove } from "@/state/moving";
import { href } from "@/state/route";
import { Button } from "@/ui/Button";
import type { Agent } from "@sdk";
import clsx from "clsx";
import { Cloud, Laptop } from "lucide-react";
import { createElement } from "react";

/** The host of an agent that is not on this machine, and how the link to it stands. It leads to the hosts. */
export function HostLink({ agent }: { agent: Agent }) {
  const unreachable = isUnreachable(agent);
  const icon = hostIcon(useHost(agent.host), unreachable);
  const text = [agent.host, describeLink(agent)].filter(Boolean).join(" · ");
  return (
    <a
      href={href({ screen: "settings", tab: "hosts" })}
      aria-label={`Runs on ${text}`}
      title={agent.remote?.link === "asleep" ? `Runs on ${agent.host}. A message wakes it` : `Runs on ${text}`}
      draggable={false}
      className={clsx(
        "flex h-6 max-w-44 flex-none items-center gap-1.5 rounded-md px-1.5 text-small hover:bg-selected",
        unreachable ? "text-needs-you" : "text-soft hover:text-ink",
      )}
    >
      {createElement(icon)}
      <span className="truncate @max-xs:hidden">{text}</span>
    </a>
  );
}

/** A subagent is moved from its menu, and so is an agent in a narrow tile. */
export function HandoffButton({ agent, inTile }: { agent: Agent; inTile: boolean }) {
  if (agent.parent || isUnreachable(agent) || !canChangeHost(agent, undefined)) return null;
  const { remote } = agent;
  return (
    <Button
      icon={remote ? Laptop : Cloud}
      className={clsx("mr-1", inTile ? "@max-xl:hidden" : "@max-xs:hidden")}
      title={
        remote
          ? "Bring this agent, its changes and its conversation to this machine"
          : "Hand this agent to your cloud, where it keeps working while this machine is off"
      }
      onClick={() => (remote ? void openMove(agent, localHost) : moveToCloud(agent))}
    >
      <span className="@max-lg:sr-only">{remote ? "Move to local" : "Move to cloud"}</span>
    </Button>
  );
}
