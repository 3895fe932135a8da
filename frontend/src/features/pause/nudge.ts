import { describeSteering } from "@/state/steering";
import type { Agent, Stall } from "@sdk";

const nudges = {
  silent: "You made no progress for a while, so I interrupted you. Say what held you up, then carry on in another way.",
  repeating: "You seem to be repeating yourself. Step back, say what is not working, and try another approach.",
};

/** Steering waits for a tool call, which a silent agent may never make, so its turn is stopped first. */
export function nudgeFor(agent: Agent, { kind }: Stall): { text: string; stopFirst: boolean } {
  return { text: nudges[kind], stopFirst: kind === "silent" || !describeSteering(agent).joins };
}

export const stallQuestion = "What are you doing at the moment, and is anything holding you up?";
