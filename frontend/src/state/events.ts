import type { DaemonEvent } from "@sdk";

type Listener = (events: DaemonEvent[]) => void;

const listeners = new Set<Listener>();

/** For a feature's own caches. Each batch arrives once the shared stores hold it. */
export function onDaemonEvents(listener: Listener): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function announceEvents(events: DaemonEvent[]): void {
  for (const listener of listeners) listener(events);
}
