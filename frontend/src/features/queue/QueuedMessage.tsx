import { isInTurn } from "@/state/agentFacts";
import { stored } from "@/state/agents";
import { attachedPictures } from "@/state/attachments";
import { api } from "@/state/connection";
import { focusComposer } from "@/state/drafts";
import { describeSteering } from "@/state/steering";
import { Button, IconButton } from "@/ui/Button";
import { MessageEditor } from "@/ui/MessageEditor";
import { Pictures } from "@/ui/Pictures";
import { toastOnFailure } from "@/ui/toasts";
import { useSortable } from "@dnd-kit/sortable";
import type { Agent, Message } from "@sdk";
import clsx from "clsx";
import { CornerDownRight, GripVertical, Pencil, X } from "lucide-react";
import { beginEdit, saveEdit, setEdit, useEdit, type Edit } from "./edits";
import { isNext } from "./order";

interface MessageProps {
  agent: Agent;
  message: Message;
}

export function QueuedMessage({ agent, message }: MessageProps) {
  const { id, preview, attachments, steering = false, undelivered = false } = message;
  const edit = useEdit(id);
  const movable =
    !steering && !undelivered && agent.queue.filter((other) => !other.steering && !other.undelivered).length > 1;
  const { setNodeRef, setActivatorNodeRef, attributes, listeners, transform, transition, isDragging } = useSortable({
    id,
    disabled: { draggable: !movable, droppable: steering || undelivered },
  });
  return (
    <li
      ref={setNodeRef}
      style={{ transform: transform ? `translateY(${transform.y}px)` : undefined, transition }}
      className={clsx(
        "flex min-h-7 items-center gap-1 rounded-md px-0.5 text-soft",
        isDragging && "relative z-10 bg-selected text-ink",
      )}
    >
      {edit && !steering ? (
        <Editor id={id} edit={edit} />
      ) : (
        <>
          {movable ? (
            <IconButton
              small
              ref={setActivatorNodeRef}
              icon={GripVertical}
              label={`Move “${preview}”`}
              title="Drag into order"
              className="cursor-grab! touch-none text-faint"
              {...attributes}
              {...listeners}
            />
          ) : (
            <CornerDownRight className={clsx("mx-1.5 size-3", steering ? "text-working" : "text-faint")} />
          )}
          <span title={preview} dir="auto" className="min-w-16 flex-1 truncate text-left">
            {preview}
          </span>
          <Pictures small pictures={attachedPictures(agent.id, attachments)} className="min-w-0 overflow-hidden" />
          {steering ? (
            <span className="truncate px-2 text-small text-working">Steering at the next tool call</span>
          ) : (
            <Actions agent={agent} message={message} />
          )}
        </>
      )}
    </li>
  );
}

function Actions({ agent, message }: MessageProps) {
  const { id, preview } = message;
  const { label, detail, joins } = describeSteering(agent);
  const sendNow = () => {
    focusComposer();
    toastOnFailure("Could not send the message", stored(api().updateMessage(agent.id, id, { steer: true })));
  };
  const remove = () => {
    focusComposer();
    toastOnFailure("Could not remove the message", stored(api().removeMessage(agent.id, id)));
  };
  return (
    <div className="flex flex-none items-center">
      {message.undelivered ? (
        <span className="px-2 text-small text-faint">Not delivered yet</span>
      ) : isInTurn(agent) && !joins && isNext(agent.queue, message) ? (
        <span className="px-2 text-small text-faint">Goes next</span>
      ) : (
        <Button small look="quiet" title={detail} aria-label={`${label}: “${preview}”`} onClick={sendNow}>
          {label}
        </Button>
      )}
      <IconButton
        small
        icon={Pencil}
        label={`Edit “${preview}”`}
        title="Edit"
        className="*:size-3"
        onClick={() => toastOnFailure("Could not open the message", beginEdit(agent.id, id))}
      />
      <IconButton small icon={X} label={`Remove “${preview}” from the queue`} title="Remove" onClick={remove} />
    </div>
  );
}

function Editor({ id, edit }: { id: string; edit: Edit }) {
  return (
    <div className="flex min-w-0 flex-1 py-1 pr-1 pl-1">
      <MessageEditor
        label="Queued message"
        text={edit.text}
        onChange={(text) => setEdit(id, { ...edit, text })}
        submitLabel="Save"
        onSubmit={(text) => saveEdit(edit.agentId, id, text).then(focusComposer)}
        onCancel={() => {
          setEdit(id, undefined);
          focusComposer();
        }}
        note="It keeps its place, and may go before you save."
      />
    </div>
  );
}
