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

// Each start is stored under its own key, so that two tabs do not overwrite each other's.
const prefix = "spinney.";
const isStart = (storageKey: string) => storageKey.startsWith(`${prefix}start/`);
const cutOff = {
  code: "unreachable",
  message: "The window was closed or reloaded while this was starting. Unless the agent is in the sidebar, try again.",
};

export const useStarts = create<Starts>(() => ({ starts: [], startedAs: {} }));

export function newStartKey(): string {
  return `start/${crypto.randomUUID()}`;
}

function show(start: PendingStart): void {
  const others = useStarts.getState().starts.filter(({ key }) => key !== start.key);
  useStarts.setState({ starts: [...others, start].sort((a, b) => a.at.localeCompare(b.at)) });
}

function hide(key: string, agentId?: string): void {
  useStarts.setState(({ starts, startedAs }) => ({
    starts: starts.filter((start) => start.key !== key),
    startedAs: agentId ? { ...startedAs, [agentId]: key } : startedAs,
  }));
}

export function putStart(start: PendingStart): void {
  storage.setItem(prefix + start.key, JSON.stringify(start));
  show(start);
}

export function endStart(key: string, agentId?: string): void {
  storage.removeItem(prefix + key);
  hide(key, agentId);
}

/** Tells other pages that this one is at work on a start, until that work or the page ends. */
export async function holdStart(key: string, work: Promise<void>): Promise<void> {
  try {
    await navigator.locks.request(prefix + key, () => work);
  } catch {
    // Without locks, a start in another tab looks cut off. Its key still keeps it from starting twice.
  }
}

function readStored(key: string): PendingStart | undefined {
  try {
    const start = JSON.parse(storage.getItem(prefix + key) ?? "") as Partial<PendingStart>;
    const whole = start.key === key && start.request && start.at && typeof start.typed === "string";
    return whole ? (start as PendingStart) : undefined;
  } catch {
    return undefined;
  }
}

/** Shows what another page has stored. The daemon gives up a start whose page has gone, so that one is offered again. */
function adopt(storageKey: string): void {
  const key = storageKey.slice(prefix.length);
  const start = readStored(key);
  if (start) show(start);
  else hide(key);
  if (!start || start.failure) return;
  void holdStart(key, Promise.resolve()).then(() => {
    const left = readStored(key);
    if (left) show({ failure: cutOff, ...left });
  });
}

storage.keys().filter(isStart).forEach(adopt);
if (typeof window === "object") addEventListener("storage", ({ key }) => key && isStart(key) && adopt(key));

export function titleOf({ request }: PendingStart): string {
  return /[^\s#].{0,79}/u.exec(request.prompt)?.[0] ?? request.from?.ref ?? "Untitled";
}

export function describeStart({ request, failure }: PendingStart): string {
  if (failure) return "Could not start";
  return request.checkout === "main" ? "Starting" : `Making its worktree${request.host ? ` for ${request.host}` : ""}`;
}
