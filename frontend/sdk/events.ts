import { createParser, type EventSourceMessage } from "eventsource-parser";
import { unreachable } from "./errors";
import type { ViewerRequest } from "./notifications";
import { send, type Endpoint } from "./transport";
import type { DaemonEvent } from "./types";

export interface FollowOptions {
  /** The cursor of the last event, or of the last list, that the caller has. */
  after: number;
  onEvent: (event: DaemonEvent) => void;
  onOpen?: () => void;
  signal?: AbortSignal;
  /** Makes the caller a viewer while the stream is open. The daemon forgets what it showed each time that is cut. */
  viewer?: { id: string; onJoin: () => void; onRequest: (request: ViewerRequest) => void };
}

/**
 * Delivers each event after a cursor once and in order. When the stream is cut, it resumes from the last event.
 * It ends only by throwing: when the daemon is gone or refuses, or when the signal aborts.
 */
export async function followEvents(endpoint: Endpoint, options: FollowOptions): Promise<never> {
  let cursor = options.after;
  const { viewer } = options;
  const asViewer = viewer ? `&viewer=${encodeURIComponent(viewer.id)}` : "";
  for (;;) {
    const request = new Request(`${endpoint.url}/v1/events?after=${cursor}${asViewer}`, { signal: options.signal });
    const response = await send(request, endpoint.token);
    options.onOpen?.();
    viewer?.onJoin();
    const openedAt = cursor;
    await readMessages(response, ({ event: name, data }) => {
      if (name === "request") viewer?.onRequest(JSON.parse(data) as ViewerRequest);
      if (name) return;
      const event = JSON.parse(data) as DaemonEvent;
      if (event.cursor <= cursor) return;
      cursor = event.cursor;
      options.onEvent(event);
    });
    request.signal.throwIfAborted();
    // Resuming a stream that brought nothing could spin, so the caller decides when to try again.
    if (cursor === openedAt) throw unreachable();
  }
}

/** Resolves when the stream ends or breaks. A message that was cut short is not delivered. */
async function readMessages(response: Response, onMessage: (message: EventSourceMessage) => void): Promise<void> {
  if (!response.body) return;
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  const parser = createParser({ onEvent: onMessage });
  try {
    for (;;) {
      const chunk = await reader.read().catch(() => undefined);
      if (!chunk || chunk.done) return;
      parser.feed(decoder.decode(chunk.value, { stream: true }));
    }
  } finally {
    await reader.cancel().catch(() => undefined);
  }
}
