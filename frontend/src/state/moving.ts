import { showFailure } from "@/ui/toasts";
import type { Agent, Host } from "@sdk";
import { create } from "zustand";
import { api } from "./connection";
import { onDaemonEvents } from "./events";
import { cloudHost, findHost, isLinked } from "./hostFacts";
import { openHostGuide, useHosts } from "./hosts";
import { queryClient } from "./queries";

/** A move that has been asked for. What it would carry is shown before it starts. */
export interface OpenMove {
  key: string;
  agentId: string;
  /** Absent for the user to choose. */
  to?: string;
  /** Called once it has arrived, failed, or was not wanted after all. */
  ended: (moved: boolean) => void;
}

export const useOpenMove = create<{ open?: OpenMove }>(() => ({}));

/** Resolves to true once the agent is there. */
export function openMove({ id }: Agent, to?: string): Promise<boolean> {
  useOpenMove.getState().open?.ended(false);
  return new Promise((ended) => useOpenMove.setState({ open: { key: crypto.randomUUID(), agentId: id, to, ended } }));
}

export function closeMove(): void {
  useOpenMove.setState({ open: undefined });
}

const none: Host[] = [];

/** Empty until they have been read. */
export function useHostList(): Host[] {
  return useHosts().data?.hosts ?? none;
}

/** The default cloud's name. With none yet, it opens the guide to adding one. */
export async function cloudOrGuide(harness?: string, onReady?: (host: string) => void): Promise<string | undefined> {
  const cloud = findHost(cloudHost, (await api().hosts()).hosts);
  if (!cloud) openHostGuide(onReady, harness);
  return cloud?.name;
}

export function moveToCloud(agent: Agent): void {
  const move = (host: string | undefined) => host !== undefined && void openMove(agent, host);
  cloudOrGuide(agent.harness, move).then(move, (thrown: unknown) => showFailure("Could not list the hosts", thrown));
}

/** For each agent, its host and whether that answers. */
const places = new Map<string, string>();

// What was read from another host, or could not be, is read again when the agent moves or its host is back.
onDaemonEvents((events) => {
  for (const { agent } of events) {
    if (!agent || (agent.epoch === 1 && !agent.remote)) continue;
    const answers = !agent.moving && isLinked(agent);
    const [before, now] = [places.get(agent.id), answers ? `${agent.host}/${agent.epoch}` : ""];
    places.set(agent.id, now);
    if (!answers || before === now) continue;
    void queryClient.invalidateQueries({
      predicate: ({ queryKey, state }) =>
        (before !== undefined || state.status === "error") && JSON.stringify(queryKey).includes(`"${agent.id}"`),
    });
  }
});
