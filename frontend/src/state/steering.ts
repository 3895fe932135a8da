import type { Agent } from "@sdk";
import { isInTurn } from "./agentFacts";

export interface Steering {
  label: string;
  detail: string;
  /** Whether the message is offered to the running turn. */
  joins: boolean;
}

/** What sending a message ahead of the queue would do now. */
export function describeSteering(agent: Agent): Steering {
  if (!isInTurn(agent)) return { label: "Send now", detail: "Starts the next turn", joins: false };
  if (agent.capabilities?.steer) {
    return { label: "Steer", detail: "Joins this turn at its next tool call, and cuts off no work", joins: true };
  }
  if (!agent.capabilities) {
    return {
      label: "Steer",
      detail: "Joins this turn if the harness can be steered, or else goes first in the queue",
      joins: true,
    };
  }
  return {
    label: "Queue first",
    detail: "This harness cannot be steered, so the message goes first in the queue",
    joins: false,
  };
}
