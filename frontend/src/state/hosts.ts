import { showToast } from "@/ui/toasts";
import type { Host, HostSecrets } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { create } from "zustand";
import { api } from "./connection";
import { onDaemonEvents } from "./events";
import { refresh } from "./queries";

export const hostsKey = ["hosts"];

/** The hosts in the settings, and what ssh is asking. */
export function useHosts() {
  return useQuery({ queryKey: hostsKey, queryFn: () => api().hosts() });
}

export function useHost(name: string | undefined): Host | undefined {
  return useHosts().data?.hosts.find((host) => host.name === name);
}

export function refreshHosts(): Promise<void> {
  return refresh(hostsKey);
}

export function warnIfUndelivered(host: string, { undelivered }: HostSecrets): void {
  if (!undelivered) return;
  const lines = [undelivered.message, "The change is saved, and goes there when the host is next reached."];
  showToast({ level: "warning", title: `${host} has not heard of this yet`, lines });
}

onDaemonEvents((events) => {
  if (events.some(({ kind }) => ["hosts.updated", "settings.updated", "forges.updated"].includes(kind)))
    void refreshHosts();
});

/** Called with a host's name, once it has passed its test and the user goes on. */
type OnReady = (host: string) => void;

/** What a host is wanted for. It follows the user from one dialog to the next. */
export interface Errand {
  harness?: string;
  onReady?: OnReady;
}

type HostDialog = { errand?: Errand } & (
  { kind: "guide" } | { kind: "edit"; host?: string } | { kind: "check"; host: string }
);

export const useHostDialog = create<{ dialog?: HostDialog }>(() => ({}));

export function showHostDialog(dialog: HostDialog): void {
  useHostDialog.setState({ dialog });
}

export function closeHostDialog(): void {
  useHostDialog.setState({ dialog: undefined });
}

/** Leads to a host that has passed its test. With no default cloud yet, the one that is chosen or added becomes that. */
export function openHostGuide(onReady?: OnReady, harness?: string): void {
  showHostDialog({ kind: "guide", errand: { harness, onReady } });
}

/** Tests a host for a harness, with buttons that mend what it lacks. */
export function openHostCheck(host: string, harness?: string, onReady?: OnReady): void {
  showHostDialog({ kind: "check", host, errand: { harness, onReady } });
}
