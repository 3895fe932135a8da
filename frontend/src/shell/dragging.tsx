import { useAgent } from "@/state/agents";
import { navigate } from "@/state/route";
import type { Side } from "@/state/tileLayout";
import { openBeside } from "@/state/tiles";
import { StatusIcon } from "@/ui/StatusIcon";
import {
  DndContext,
  DragOverlay,
  PointerSensor,
  pointerWithin,
  useDroppable,
  useSensor,
  useSensors,
  type Active,
  type DragEndEvent,
} from "@dnd-kit/core";
import clsx from "clsx";
import type { ReactNode } from "react";
import { create } from "zustand";

const useDragged = create<{ agentId?: string }>(() => ({}));

const agentOf = (active: Active) => String(active.data.current?.agentId);
const pointer = { activationConstraint: { distance: 6 } };
// Dragging needs a pointer. The same moves have keys, which the shortcut sheet lists.
const unannounced = { container: document.createElement("div") };

/** Lets an agent be dragged from the sidebar or by its tile's grip, onto a tile. */
export function AgentDragging({ children }: { children: ReactNode }) {
  return (
    <DndContext
      sensors={useSensors(useSensor(PointerSensor, pointer))}
      collisionDetection={pointerWithin}
      autoScroll={false}
      accessibility={unannounced}
      onDragStart={({ active }) => useDragged.setState({ agentId: agentOf(active) })}
      onDragCancel={() => useDragged.setState({ agentId: undefined })}
      onDragEnd={drop}
    >
      {children}
      <DragOverlay dropAnimation={null} className="pointer-events-none">
        <Dragged />
      </DragOverlay>
    </DndContext>
  );
}

function drop({ active, over }: DragEndEvent): void {
  useDragged.setState({ agentId: undefined });
  if (!over) return;
  const { target, side } = over.data.current as { target?: string; side: Side };
  if (target) openBeside(agentOf(active), side, target);
  else navigate({ screen: "agent", id: agentOf(active) });
}

function Dragged() {
  const agent = useAgent(useDragged().agentId);
  if (!agent) return null;
  return (
    <div className="flex w-56 items-center gap-2 card px-2.5 py-1.5 shadow-float">
      <StatusIcon status={agent.status} />
      <bdi className="truncate font-medium">{agent.title}</bdi>
    </div>
  );
}

/** Where the pointer must be, and the room that the agent would then take. */
const zones: Record<Side, { area: string; result: string }> = {
  left: { area: "inset-y-0 left-0 w-1/4", result: "inset-y-1 left-1 right-1/2" },
  right: { area: "inset-y-0 right-0 w-1/4", result: "inset-y-1 right-1 left-1/2" },
  top: { area: "inset-x-1/4 top-0 h-1/3", result: "inset-x-1 top-1 bottom-1/2" },
  bottom: { area: "inset-x-1/4 bottom-0 h-1/3", result: "inset-x-1 bottom-1 top-1/2" },
  centre: { area: "inset-x-1/4 inset-y-1/3", result: "inset-1" },
};

/** Covers a tile during a drag, so that a page in its preview cannot take the pointer. With no target, covers a screen. */
export function DropZones({ target }: { target?: string }) {
  const { agentId } = useDragged();
  if (!agentId) return null;
  const sides = agentId === target ? [] : (Object.keys(zones) as Side[]);
  return (
    <div className="absolute inset-0 z-20 cursor-grabbing">
      {sides.map((side) => (
        <Zone key={side} target={target} side={side} />
      ))}
    </div>
  );
}

function Zone({ target, side }: { target?: string; side: Side }) {
  const { setNodeRef, isOver } = useDroppable({ id: `${target ?? ""}/${side}`, data: { target, side } });
  const { result } = zones[target ? side : "centre"];
  return (
    <>
      <div ref={setNodeRef} className={clsx("absolute", zones[side].area)} />
      {isOver && (
        <div data-drop={side} className={clsx("absolute rounded-card border-2 border-accent bg-accent/15", result)} />
      )}
    </>
  );
}
