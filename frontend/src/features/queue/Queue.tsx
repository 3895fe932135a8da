import { isInTurn } from "@/state/agentFacts";
import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { Button } from "@/ui/Button";
import { showFailure, toastOnFailure } from "@/ui/toasts";
import {
  closestCenter,
  DndContext,
  KeyboardSensor,
  PointerSensor,
  useSensor,
  useSensors,
  type Announcements,
  type DragEndEvent,
  type Modifier,
} from "@dnd-kit/core";
import { SortableContext, sortableKeyboardCoordinates, verticalListSortingStrategy } from "@dnd-kit/sortable";
import type { Agent, Message } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Workflow } from "lucide-react";
import { useState } from "react";
import { useRescueEdits } from "./edits";
import { afterMove, moveOnto, type Move } from "./order";
import { parallelisable, runInParallel } from "./parallel";
import { QueuedMessage } from "./QueuedMessage";

const withinList: Modifier = ({ transform, draggingNodeRect: row, containerNodeRect: list }) => {
  const y = row && list ? Math.min(Math.max(transform.y, list.top - row.top), list.bottom - row.bottom) : transform.y;
  return { ...transform, x: 0, y };
};

/** The default ones would read out IDs. */
function announcements(queue: Message[]): Announcements {
  const place = (id: string | number) => `place ${queue.findIndex((one) => one.id === id) + 1} of ${queue.length}`;
  return {
    onDragStart: ({ active }) => `Picked up the message in ${place(active.id)}.`,
    onDragOver: ({ over }) => (over ? `Over ${place(over.id)}.` : undefined),
    onDragEnd: ({ active, over }) => `Dropped in ${place((over ?? active).id)}.`,
    onDragCancel: () => "The message stays where it was.",
  };
}

/** The messages that wait for an agent, as a tray on top of its composer. */
export function Queue({ agent }: { agent: Agent }) {
  const [pending, setPending] = useState<Move>();
  const sensors = useSensors(
    useSensor(PointerSensor, { activationConstraint: { distance: 3 } }),
    useSensor(KeyboardSensor, { coordinateGetter: sortableKeyboardCoordinates, scrollBehavior: "auto" }),
  );
  useRescueEdits(agent);
  const queue = afterMove(agent.queue, pending);
  if (queue.length === 0) return null;

  const waiting = queue.filter(({ steering }) => !steering).length;
  const drop = ({ active, over }: DragEndEvent) => {
    const move = moveOnto(queue, String(active.id), over?.id.toString());
    if (!move) return;
    setPending(move);
    const moved = stored(api().updateMessage(agent.id, move.id, { position: move.position }));
    toastOnFailure(
      "Could not move the message",
      moved.finally(() => setPending((latest) => (latest === move ? undefined : latest))),
    );
  };
  return (
    <DndContext
      sensors={sensors}
      collisionDetection={closestCenter}
      modifiers={[withinList]}
      accessibility={{ announcements: announcements(queue) }}
      onDragEnd={drop}
    >
      <SortableContext items={queue} strategy={verticalListSortingStrategy}>
        <div className="mx-2 max-h-[min(232px,28vh)] overflow-y-auto rounded-t-lg border border-b-0 bg-inset p-0.5">
          {waiting > 0 && (
            <div className="flex items-center justify-between pr-0.5">
              <p className="truncate px-2 text-small/6 text-faint">
                {waiting} queued {describeWait(agent)}
              </p>
              <ParallelButton agent={agent} />
            </div>
          )}
          <ol aria-label="Queued messages">
            {queue.map((message) => (
              <QueuedMessage key={message.id} agent={agent} message={message} />
            ))}
          </ol>
        </div>
      </SortableContext>
    </DndContext>
  );
}

function describeWait(agent: Agent): string {
  if (agent.moving) return "until the agent has moved";
  if (agent.queue.some(({ undelivered }) => undelivered)) {
    if (agent.remote?.link === "unreachable") return `until ${agent.host} can be reached`;
    if (!isInTurn(agent) || agent.queue.every(({ undelivered }) => undelivered)) return `for ${agent.host}`;
  }
  return isInTurn(agent) ? "for when this turn ends" : "until the agent continues";
}

function ParallelButton({ agent }: { agent: Agent }) {
  const messages = parallelisable(agent);
  const { mutate, isPending } = useMutation({
    mutationFn: () => runInParallel(agent, messages),
    onError: (error) => showFailure("Could not run them in parallel", error),
  });
  if (messages.length === 0) return null;
  const some = messages.length < agent.queue.filter(({ steering }) => !steering).length;
  return (
    <Button
      small
      look="quiet"
      icon={Workflow}
      title={`Gives each message to a subagent now, and merges the results${some ? ". Those with images stay queued" : ""}`}
      busy={isPending}
      onClick={() => mutate()}
    >
      Run {some && `${messages.length} `}in parallel
    </Button>
  );
}
