import { api } from "@/state/connection";
import { draftOf, setDraft, useDraft } from "@/state/drafts";
import { create } from "zustand";
import type { CommitPlan } from "./commitPlan";

// Each commit message that an agent drafts costs tokens, so one outlasts the dialog, on its way and once it has come.

interface Drafted {
  /** That of the changes which it describes. */
  digest: string;
  message: string;
  /** The user has typed over it or turned it down, so it is not offered beside their text. */
  seen?: boolean;
}

/** A question that is under way, or that failed. */
interface Asking {
  digest: string;
  running?: AbortController;
  error?: unknown;
}

const keyOf = (agentId: string) => `${agentId}.commit-drafted`;
const useAskings = create<Record<string, Asking | undefined>>(() => ({}));

function parse(stored: string): Drafted | undefined {
  try {
    const { digest, message, seen } = JSON.parse(stored) as Record<string, unknown>;
    return typeof digest === "string" && typeof message === "string"
      ? { digest, message, seen: seen === true }
      : undefined;
  } catch {
    return undefined;
  }
}

export function useDraftedMessage(agentId: string): { drafted: Drafted | undefined; asking: Asking | undefined } {
  return { drafted: parse(useDraft(keyOf(agentId))), asking: useAskings((askings) => askings[agentId]) };
}

export function keepDrafted(agentId: string, drafted: Drafted | undefined): void {
  setDraft(keyOf(agentId), drafted ? JSON.stringify(drafted) : "");
}

export function stopAsking(agentId: string): void {
  useAskings.getState()[agentId]?.running?.abort();
  useAskings.setState({ [agentId]: undefined });
}

export async function askForMessage(agentId: string, { digest, request }: CommitPlan): Promise<void> {
  stopAsking(agentId);
  const running = new AbortController();
  useAskings.setState({ [agentId]: { digest, running } });
  try {
    // Without ranges, an edit meanwhile does not refuse the draft. Chosen files need theirs.
    const { message } = await api().draftCommit(agentId, request.files ? request : {}, running.signal);
    if (running.signal.aborted) return;
    keepDrafted(agentId, { digest, message });
    useAskings.setState({ [agentId]: undefined });
  } catch (error) {
    if (!running.signal.aborted) useAskings.setState({ [agentId]: { digest, error } });
  }
}

/** Asks unless the agent has been asked about these changes already. */
export function askOnce(agentId: string, plan: CommitPlan): void {
  if (parse(draftOf(keyOf(agentId)))?.digest === plan.digest) return;
  keepDrafted(agentId, undefined);
  if (useAskings.getState()[agentId]?.digest !== plan.digest) void askForMessage(agentId, plan);
}
