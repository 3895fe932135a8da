import { useQuery } from "@tanstack/react-query";
import { create } from "zustand";
import { api } from "./connection";
import { onDaemonEvents } from "./events";
import { refresh } from "./queries";

const forgesKey = ["forges"];

/** github.com, the forges in the settings, and those of the workspaces' remotes. */
export function useForges() {
  return useQuery({
    queryKey: forgesKey,
    queryFn: async () => (await api().forges()).forges,
    staleTime: 0, // no event tells of a new remote, or of a login with gh
  });
}

export function refreshForges(): Promise<void> {
  return refresh(forgesKey);
}

onDaemonEvents((events) => {
  if (events.some(({ kind }) => kind === "forges.updated" || kind === "settings.updated")) void refreshForges();
});

type ForgeDialog =
  | { kind: "sign-in"; url?: string; onDone?: () => void }
  | { kind: "send"; host: string; url: string; onDone?: () => void };

export const useForgeDialog = create<{ dialog?: ForgeDialog }>(() => ({}));

export function closeForgeDialog(): void {
  useForgeDialog.setState({ dialog: undefined });
}

/** Asks for a forge's token, or for a new one. With no URL, it asks for the forge too. */
export function openForgeSignIn(url?: string, onDone?: () => void): void {
  useForgeDialog.setState({ dialog: { kind: "sign-in", url, onDone } });
}

/** Asks for consent to send a forge's token to a host. */
export function openSendForgeToken(host: string, url: string, onSent?: () => void): void {
  useForgeDialog.setState({ dialog: { kind: "send", host, url, onDone: onSent } });
}

/** A forge's URL as people say it. One that is not encrypted keeps its scheme. */
export function forgeName(url: string): string {
  return url.replace(/^https:\/\//, "");
}
