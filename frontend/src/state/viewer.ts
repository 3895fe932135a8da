import type { Viewer, ViewerRequest } from "@sdk";
import { api } from "./connection";

const listeners = new Set<(request: ViewerRequest) => void>();
let state: Viewer | undefined;
let reported: string | undefined;
let joined = false;
let reporting = Promise.resolve();

/** This page, as its event stream presents it to the daemon. */
export const viewer = {
  id: crypto.randomUUID(),
  onJoin(): void {
    joined = true;
    reporting = reporting.then(() => (reported = undefined)).then(report);
  },
  onRequest(request: ViewerRequest): void {
    for (const listener of listeners) listener(request);
  },
};

export function onViewerRequest(listener: (request: ViewerRequest) => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Tells the daemon what the page shows. Reports go one at a time, so that the latest wins. */
export function reportViewer(now: Viewer): Promise<void> {
  state = now;
  return (reporting = reporting.then(report));
}

async function report(): Promise<void> {
  const text = JSON.stringify(state);
  if (!joined || !state || text === reported) return;
  try {
    await api().reportViewer(viewer.id, state);
    reported = text;
  } catch {
    reported = undefined; // the stream is cut, and joining again reports afresh
  }
}
