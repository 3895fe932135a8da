import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { focusComposer } from "@/state/drafts";
import { showPanel } from "@/state/panels";
import type { Agent, Message } from "@sdk";

/** The queued messages that can become steps of a plan. A step takes no images. */
export function parallelisable({ queue, terminal }: Agent): Message[] {
  return terminal
    ? []
    : queue.filter(({ steering, undelivered, attachments }) => !steering && !undelivered && !attachments?.length);
}

/** Takes messages out of the queue, and gives each to a subagent at once. */
export async function runInParallel({ id }: Agent, messages: Message[]): Promise<void> {
  const ids = messages.map((message) => message.id);
  await stored(api().multitaskQueue(id, ids));
  focusComposer();
  showPanel(id, "plan");
}
