import type { Command, Feature } from "@/state/commands";
import { setPanel } from "@/state/panels";
import { toastOnFailure } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { ListOrdered, Pencil, Workflow } from "lucide-react";
import { flushSync } from "react-dom";
import { beginEdit } from "./edits";
import { parallelisable, runInParallel } from "./parallel";

const group = "Composer";

function commands(agent: Agent | undefined): Command[] {
  const last = agent?.queue.findLast(({ steering }) => !steering);
  if (!agent || !last) return [];
  const edit = () => {
    uncover(agent);
    toastOnFailure("Could not open the message", beginEdit(agent.id, last.id));
  };
  const goTo = () => {
    uncover(agent);
    document.querySelector<HTMLElement>('[data-tile][aria-current] [aria-label="Queued messages"] button')?.focus();
  };
  const messages = parallelisable(agent);
  const split = () => toastOnFailure("Could not run them in parallel", runInParallel(agent, messages));
  return [
    { id: "edit-queued", label: "Edit the last queued message", group, icon: Pencil, run: edit },
    { id: "go-to-queue", label: "Go to the queued messages", group, icon: ListOrdered, run: goTo },
    {
      id: "queue-in-parallel",
      label: "Run the queued messages in parallel",
      group: "Parallel work",
      icon: Workflow,
      run: messages.length > 0 ? split : undefined,
    },
  ];
}

function uncover({ id }: Agent): void {
  flushSync(() => setPanel(id, { inFront: false }));
}

export const queueFeature: Feature = { commands };
