import type { SideAnswer } from "@sdk";
import { create } from "zustand";
import { api } from "./connection";

export interface SideQuestion {
  question: string;
  /** It asks for a brief from which another agent can carry on. */
  forHandover: boolean;
  answer?: SideAnswer;
  error?: unknown;
  /** What is being written to the agent about the answer. */
  reply?: string;
  asking: AbortController;
}

// The latest one for each agent. The daemon keeps none, so they last until they or the page are closed.
const useSideQuestions = create<Record<string, SideQuestion | undefined>>(() => ({}));

export function useSideQuestion(agentId: string): SideQuestion | undefined {
  return useSideQuestions((all) => all[agentId]);
}

/** Takes the place of the agent's earlier side question. */
export function askOnTheSide(agentId: string, question: string, forHandover = false): void {
  closeSideQuestion(agentId);
  const asking = new AbortController();
  useSideQuestions.setState({ [agentId]: { question, forHandover, asking } });
  const settle = (outcome: Partial<SideQuestion>) => !asking.signal.aborted && update(agentId, outcome);
  api()
    .btw(agentId, question, asking.signal)
    .then(
      (answer) => settle({ answer }),
      (error: unknown) => settle({ error }),
    );
}

export function setReply(agentId: string, reply: string | undefined): void {
  update(agentId, { reply });
}

/** Cancels it too, if it has no answer yet. */
export function closeSideQuestion(agentId: string): void {
  useSideQuestions.getState()[agentId]?.asking.abort();
  useSideQuestions.setState({ [agentId]: undefined });
}

function update(agentId: string, change: Partial<SideQuestion>): void {
  useSideQuestions.setState(({ [agentId]: held }) => ({ [agentId]: held && { ...held, ...change } }));
}
