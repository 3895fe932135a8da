import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { appendToDraft } from "@/state/drafts";
import { showToast } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { useEffect } from "react";
import { create } from "zustand";

export interface Edit {
  agentId: string;
  original: string;
  text: string;
}

// By message. They are kept here so that looking at another agent loses none.
const useEdits = create<Record<string, Edit | undefined>>(() => ({}));

export function useEdit(messageId: string): Edit | undefined {
  return useEdits((edits) => edits[messageId]);
}

export function setEdit(messageId: string, edit: Edit | undefined): void {
  useEdits.setState({ [messageId]: edit });
}

export async function beginEdit(agentId: string, messageId: string): Promise<void> {
  const { text } = await api().message(agentId, messageId);
  setEdit(messageId, { agentId, original: text, text });
}

const saving = new Set<string>();

export async function saveEdit(agentId: string, messageId: string, text: string): Promise<void> {
  saving.add(messageId);
  try {
    await stored(api().updateMessage(agentId, messageId, { text }));
    setEdit(messageId, undefined);
  } finally {
    saving.delete(messageId);
    useEdits.setState({}); // a save that came too late is now to be rescued
  }
}

/** A message may go while it is being edited. What was typed then moves to the composer. */
export function useRescueEdits({ id, queue }: Agent): void {
  const edits = useEdits();
  useEffect(() => {
    for (const [messageId, edit] of Object.entries(useEdits.getState())) {
      const waits = queue.some((message) => message.id === messageId && !message.steering);
      if (edit?.agentId !== id || waits || saving.has(messageId)) continue;
      setEdit(messageId, undefined);
      if (edit.text === edit.original) continue;
      appendToDraft(id, edit.text);
      showToast({
        level: "warning",
        title: "The message left the queue before you saved it",
        lines: ["Your edited text is in the follow-up box."],
      });
    }
  }, [id, queue, edits]);
}
