import type { Direction } from "@/state/tileLayout";
import { closeTile, useAgentDrag, useTiles } from "@/state/tiles";
import { IconButton } from "@/ui/Button";
import { GripVertical, Maximize2, Minimize2, X } from "lucide-react";
import { keepingFocus, moveTile, toggleExpanded } from "./tileCommands";

const directions: Record<string, Direction> = {
  ArrowLeft: "left",
  ArrowRight: "right",
  ArrowUp: "top",
  ArrowDown: "bottom",
};

export function TileGrip({ id }: { id: string }) {
  return (
    <IconButton
      small
      icon={GripVertical}
      label="Move this tile: drag, or use the arrow keys"
      className="-mr-1.5 -ml-3 cursor-grab! touch-none"
      {...useAgentDrag("tile", id)}
      onKeyDown={({ key }) => {
        const direction = directions[key];
        if (direction) keepingFocus(() => moveTile(id, direction));
      }}
    />
  );
}

export function TileButtons({ id }: { id: string }) {
  const expanded = useTiles((tiles) => tiles.expanded);
  return (
    <>
      <IconButton
        icon={expanded ? Minimize2 : Maximize2}
        label={expanded ? "Show all tiles" : "Expand this tile"}
        onClick={toggleExpanded}
      />
      <IconButton icon={X} label="Close this tile" onClick={() => keepingFocus(() => closeTile(id))} />
    </>
  );
}
