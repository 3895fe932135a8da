import type { Choice } from "@/ui/Picker";
import type { Agent, Host } from "@sdk";
import { Cloud, CloudOff, Laptop, Server, ServerOff, type LucideIcon } from "lucide-react";

export const localHost = "local";
/** Stands for the default cloud wherever a host is named. */
export const cloudHost = "cloud";

/** Whether it runs on another host, with a copy of its work here. One in a workspace on a host has none. */
export function isCarried({ remote, checkouts }: Agent): boolean {
  return remote !== undefined && checkouts.some(({ copy }) => copy);
}

/** Whether the daemon that runs it can be asked without connecting first. */
export function isLinked({ remote }: Agent): boolean {
  return remote === undefined || remote.link === "connected";
}

export function isUnreachable({ remote, discarded }: Agent): boolean {
  return remote?.link === "unreachable" && !discarded;
}

/** A subagent goes with a parent that is on another host, and one that shares checkouts has none of its own to take. */
export function canChangeHost(agent: Agent, parent: Agent | undefined): boolean {
  const { remote, moving, discarded, archived, promotion, subagent, checkouts } = agent;
  if (moving || discarded || archived || promotion || subagent?.shared || subagent?.bound || parent?.remote)
    return false;
  return remote ? isCarried(agent) : checkouts.some(({ notIsolated }) => !notIsolated);
}

/** A host's name in a sentence. */
export function hostName(name: string): string {
  return name === localHost ? "this machine" : name;
}

export function hostIcon(host: Host | undefined, unreachable = false): LucideIcon {
  if (host?.kind === "kubernetes" || host?.defaultCloud) return unreachable ? CloudOff : Cloud;
  return unreachable ? ServerOff : Server;
}

export function iconOfName(name: string, hosts: Host[]): LucideIcon {
  return name === localHost ? Laptop : hostIcon(findHost(name, hosts));
}

export function findHost(name: string, hosts: Host[]): Host | undefined {
  const named = hosts.find((host) => host.name === name);
  return named ?? (name === cloudHost ? hosts.find(({ defaultCloud }) => defaultCloud) : undefined);
}

export function describeHost({ kind, spec, defaultCloud, link }: Host): string {
  const what = kind === "ssh" ? `${spec.ssh ?? ""}, over SSH` : "A pod of its own, in Kubernetes";
  return [what, defaultCloud && "your default cloud", link === "unreachable" && "cannot be reached now"]
    .filter(Boolean)
    .join(" · ");
}

/** This machine, and then each host. */
export function hostChoices(hosts: Host[]): Choice<string>[] {
  const others = hosts.map((host) => ({ value: host.name, label: host.name, detail: describeHost(host) }));
  return [{ value: localHost, label: "This machine" }, ...others];
}

const linkStates: Partial<Record<Host["link"], string>> = {
  connecting: "Connecting",
  asleep: "Asleep",
  unreachable: "Unreachable",
};

/** Nothing, while all is as it should be. */
export function describeLink({ remote, discarded }: Agent): string | undefined {
  return remote && !discarded ? linkStates[remote.link] : undefined;
}
