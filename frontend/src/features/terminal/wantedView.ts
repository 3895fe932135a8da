import { create } from "zustand";

export type View = "terminal" | "turns";

/** What a command has asked a terminal agent's tile to show, until it has. */
export const useWantedView = create<{ agentId?: string; view?: View }>(() => ({}));
