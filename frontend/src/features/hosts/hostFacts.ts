import { joinWords } from "@/ui/fieldText";
import type { Host, HostSecret, HostSpec } from "@sdk";

export function describeAddress({ ssh = "", sshArgs = [], kubernetes }: HostSpec): string {
  if (!kubernetes) return `ssh ${joinWords([...sshArgs, ssh])}`;
  const { context, namespace } = kubernetes;
  return `Kubernetes, in ${context ?? "the current context"}${namespace ? ` and the namespace ${namespace}` : ""}`;
}

export const linkStates: Record<Host["link"], { label: string; colour: string }> = {
  idle: { label: "Not connected", colour: "text-faint" },
  connecting: { label: "Connecting", colour: "text-working" },
  connected: { label: "Connected", colour: "text-done" },
  asleep: { label: "Asleep", colour: "text-faint" },
  unreachable: { label: "Unreachable", colour: "text-failed" },
};

export function describeValue({ source, hint }: HostSecret): string {
  if (!source) return "This machine has no value for it now";
  return hint ? `${source}, ending in ${hint}` : source;
}
