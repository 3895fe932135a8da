import type { HistoryMatch, TextRange } from "@sdk";
import { create } from "zustand";
import { setPanel } from "./panels";

/** The item that a search led to. */
export interface Found {
  agentId: string;
  item: number;
  /** Where the match starts in a message's text. */
  offset: number;
  /** What matched, as the item spells it, longest first. Words that stand side by side are also there as a phrase. */
  texts: string[];
}

/** It is reached once it has been scrolled to, and stays marked until the user moves on. */
export const useFound = create<{ found?: Found; reached: boolean }>(() => ({ reached: false }));

/** Has the agent's conversation go to a match, as soon as it is on screen. */
export function showMatch({ agent, item, offset = 0, snippet, ranges }: HistoryMatch): void {
  if (!item) return;
  const phrases: TextRange[] = [];
  for (const range of ranges) {
    const last = phrases.at(-1);
    if (last && snippet.slice(last.end, range.start) === " ") last.end = range.end;
    else phrases.push({ ...range });
  }
  const texts = [...new Set([...phrases, ...ranges].map(({ start, end }) => snippet.slice(start, end)))];
  texts.sort((a, b) => b.length - a.length);
  setPanel(agent, { inFront: false });
  useFound.setState({ found: { agentId: agent, item, offset, texts }, reached: false });
}

export function forgetFound(): void {
  if (useFound.getState().found) useFound.setState({ found: undefined });
}
