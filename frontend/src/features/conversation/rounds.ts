/** A prompt that autopilot wrote. */
export interface Round {
  heading: string;
  summary: string;
  /** All that follows the first line. */
  facts: string;
}

export function parseRound(prompt: string): Round | undefined {
  const [first, heading, summary] = /^(Autopilot, round \d+ of \d+): ([^\n]*)\n/.exec(prompt) ?? [];
  return first && heading && summary ? { heading, summary, facts: prompt.slice(first.length).trim() } : undefined;
}
