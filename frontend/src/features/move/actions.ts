import { stored } from "@/state/agents";
import { openAgent } from "@/state/commands";
import { api } from "@/state/connection";
import { onDaemonEvents } from "@/state/events";
import { announce } from "@/state/operations";
import { navigate } from "@/state/route";
import { showToast, toastOnFailure } from "@/ui/toasts";
import { asApiError, type Agent, type Move } from "@sdk";
import { create } from "zustand";
import { describeArrival } from "./wording";

/** The latest move that this window asked of each agent, to try again as it was. */
export const lastAsked = new Map<string, Move>();

/** Where each agent was last seen going, whoever asked for that. */
export const lastDestination = new Map<string, string>();

onDaemonEvents((events) => {
  for (const { agent } of events) if (agent?.moving) lastDestination.set(agent.id, agent.moving.to);
});

const calledOff = new Set<string>();

/** Resolves to whether the agent arrived. It says how it went, and never rejects. */
export async function moveToHost({ id, title }: Agent, move: Move): Promise<boolean> {
  lastAsked.set(id, move);
  lastDestination.set(id, move.to); // one that fails at once is never seen under way
  calledOff.delete(id);
  try {
    const { operation, agent } = await api().move(id, move);
    if (operation) announce(operation, describeArrival(agent));
    else showToast({ level: "done", title: `Moved “${title}”`, lines: [describeArrival(agent)] });
    return true;
  } catch (thrown) {
    const now = await stored(api().agent(id)).catch(() => undefined);
    const inBanner = (now?.moveError ?? now?.moving) !== undefined && openAgent()?.id === id;
    if (!inBanner && !calledOff.has(id)) {
      const action = { label: "Open", run: () => navigate({ screen: "agent", id }) };
      showToast({ level: "error", title: `Could not move “${title}”`, lines: [asApiError(thrown).message], action });
    }
    return false;
  }
}

/** It also clears the error of a move that failed. */
export function callOff({ id }: Agent): void {
  calledOff.add(id);
  toastOnFailure("Could not call the move off", stored(api().cancelMove(id)));
}

export const useTakeOver = create<{ agentId?: string }>(() => ({}));

export function openTakeOver({ id }: Agent): void {
  useTakeOver.setState({ agentId: id });
}

export function closeTakeOver(): void {
  useTakeOver.setState({ agentId: undefined });
}
