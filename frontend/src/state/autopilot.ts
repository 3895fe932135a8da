import { asApiError, type Agent, type StartAutopilot } from "@sdk";
import { create } from "zustand";
import { stored } from "./agents";
import { api } from "./connection";
import { publishForm } from "./publishForm";
import { openPullRequests } from "./publishing";
import { remediesFor } from "./remedies";

export interface OpenAutopilot {
  agentId: string;
  note?: string;
  /** Why a start without the dialog was refused. */
  error?: unknown;
  close: (started: boolean) => void;
}

export const useOpenAutopilot = create<{ open?: OpenAutopilot }>(() => ({}));

/** Resolves to true once autopilot has started, and to false if the dialog was closed. */
export function openAutopilot({ id }: Agent, note?: string, error?: unknown): Promise<boolean> {
  useOpenAutopilot.getState().open?.close(false);
  return new Promise((resolve) => {
    const close = (started: boolean) => {
      useOpenAutopilot.setState({ open: undefined });
      resolve(started);
    };
    useOpenAutopilot.setState({ open: { agentId: id, note, error, close } });
  });
}

/** Autopilot would open the pull requests with drafted text, so those whose form was filled in are opened first. */
export async function startAutopilot(agent: Agent, request: StartAutopilot): Promise<void> {
  if (Object.values(publishForm(agent.id)).some(Boolean)) {
    const { roots } = await api().publications(agent.id);
    const due = roots.filter(({ next }) => next === "open");
    if (due.length > 0) await openPullRequests(agent, due, roots);
  }
  await stored(api().startAutopilot(agent.id, request));
}

export function stopAutopilot({ id }: Agent): Promise<Agent> {
  return stored(api().stopAutopilot(id));
}

/** Does what /autopilot says. A refusal that a button can mend goes to the dialog, which has that button. */
export async function runAutopilotCommand(agent: Agent, text: string): Promise<boolean> {
  try {
    await (text === "stop" ? stopAutopilot(agent) : startAutopilot(agent, { note: text || undefined }));
    return true;
  } catch (thrown) {
    const mendable = remediesFor(asApiError(thrown)).some((remedy) => remedy !== "retry");
    if (text === "stop" || !mendable) throw thrown;
    return openAutopilot(agent, text, thrown);
  }
}
