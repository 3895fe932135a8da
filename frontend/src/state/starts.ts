import type { ErrorBody, StartAgent } from "@sdk";
import { create } from "zustand";
import { storage } from "./storage";

/** An agent that was asked for and does not exist yet. */
export interface PendingStart {
  /** Names its row, and the draft that holds its images. */
  key: string;
  at: string;
  /** What was in the box, with any command. */
  typed: string;
  request: StartAgent;
  terminal?: boolean;
  failure?: ErrorBody;
}

interface Starts {
  starts: readonly PendingStart[];
  /** For each agent that this window started, the key of its start. */
  startedAs: Readonly<Record<string, string>>;
}

const storageKey = "spinney.starts";
const cutOff = {
  code: "unreachable",
  message: "The window was closed or reloaded while this was starting. Unless the agent is in the sidebar, try again.",
};

function readStored(): PendingStart[] {
  try {
    const stored = JSON.parse(storage.getItem(storageKey) ?? "[]") as Partial<PendingStart>[];
    return stored.filter(
      (start): start is PendingStart => typeof start.typed === "string" && start.request !== undefined,
    );
  } catch {
    return [];
  }
}

/** The daemon gives up a start whose request is cut off, so one that an earlier page left is offered again. */
export const useStarts = create<Starts>(() => ({
  starts: readStored().map((start) => ({ failure: cutOff, ...start })),
  startedAs: {},
}));

/** Changes one entry of what is stored, which another tab may be writing too. */
function store(key: string, start?: PendingStart): void {
  storage.setItem(
    storageKey,
    JSON.stringify([...readStored().filter((other) => other.key !== key), ...(start ? [start] : [])]),
  );
}

export function putStart(start: PendingStart): void {
  store(start.key, start);
  const { starts } = useStarts.getState();
  const index = starts.findIndex(({ key }) => key === start.key);
  useStarts.setState({ starts: index < 0 ? [...starts, start] : starts.with(index, start) });
}

export function endStart(key: string, agentId?: string): void {
  store(key);
  useStarts.setState(({ starts, startedAs }) => ({
    starts: starts.filter((start) => start.key !== key),
    startedAs: agentId ? { ...startedAs, [agentId]: key } : startedAs,
  }));
}

export function titleOf({ request }: PendingStart): string {
  return /[^\s#].{0,79}/u.exec(request.prompt)?.[0] ?? "Untitled";
}

export function describeStart({ request, failure }: PendingStart): string {
  if (failure) return "Could not start";
  return request.checkout === "main" ? "Starting" : "Making its worktree";
}
