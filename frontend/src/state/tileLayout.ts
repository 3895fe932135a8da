/** A weight is a share of the room, measured against the neighbours' weights. */
export interface Tile {
  /** Its agent's. */
  id: string;
  weight: number;
}

export interface Column {
  weight: number;
  tiles: Tile[];
}

export type Direction = "left" | "right" | "top" | "bottom";
export type Side = Direction | "centre";

export function tileIds(columns: Column[]): string[] {
  return columns.flatMap(({ tiles }) => tiles.map(({ id }) => id));
}

export function alone(id: string, weight = 1): Column {
  return { weight, tiles: [{ id, weight: 1 }] };
}

function locate(columns: Column[], id: string) {
  const across = columns.findIndex(({ tiles }) => tiles.some((tile) => tile.id === id));
  const column = columns[across];
  return column && { across, column, down: column.tiles.findIndex((tile) => tile.id === id) };
}

function average(parts: { weight: number }[]): number {
  return parts.reduce((sum, { weight }) => sum + weight, 0) / parts.length;
}

export function without(columns: Column[], id: string): Column[] {
  return columns
    .map((column) => ({ ...column, tiles: column.tiles.filter((tile) => tile.id !== id) }))
    .filter(({ tiles }) => tiles.length > 0);
}

/** Puts an agent beside a tile. In the centre it takes that tile, whose agent gets its old one, if it had one. */
export function placed(columns: Column[], id: string, target: string, side: Side): Column[] {
  if (id === target) return columns;
  if (side === "centre") {
    const swap = (tile: Tile) => ({ ...tile, id: tile.id === target ? id : tile.id === id ? target : tile.id });
    return columns.map((column) => ({ ...column, tiles: column.tiles.map(swap) }));
  }
  const rest = without(columns, id);
  const found = locate(rest, target);
  if (!found) return columns;
  const { across, column, down } = found;
  if (side === "left" || side === "right") {
    return rest.toSpliced(across + Number(side === "right"), 0, alone(id, average(rest)));
  }
  const tiles = column.tiles.toSpliced(down + Number(side === "bottom"), 0, { id, weight: average(column.tiles) });
  return rest.with(across, { ...column, tiles });
}

/** One step: past a neighbour, out of a shared column, or into the next column if it has one to itself. */
export function moved(columns: Column[], id: string, direction: Direction): Column[] {
  const found = locate(columns, id);
  if (!found) return columns;
  const { across, column, down } = found;
  const step = direction === "right" || direction === "bottom" ? 1 : -1;
  const shares = column.tiles.length > 1;
  let target: Tile | undefined;
  if (direction === "left" || direction === "right") {
    target = shares ? column.tiles.find((tile) => tile.id !== id) : columns[across + step]?.tiles[0];
  } else if (shares) {
    target = column.tiles[down + step];
  } else {
    target = (columns[across - 1] ?? columns[across + 1])?.tiles.at(step > 0 ? -1 : 0);
  }
  return target ? placed(columns, id, target.id, direction) : columns;
}

export interface Span {
  start: number;
  size: number;
}

/** Shares out pixels, with one between neighbours for their splitter. None gets less than min, even if they overflow. */
export function spans(parts: { weight: number }[], room: number, min: number): Span[] {
  const spare = Math.max(0, room + 1 - parts.length * (min + 1));
  const total = average(parts) * parts.length;
  let start = 0;
  let share = 0;
  return parts.map(({ weight }, index) => {
    share += total > 0 ? weight / total : 1 / parts.length;
    const next = Math.round(share * spare) + (index + 1) * (min + 1);
    const span = { start, size: next - start - 1 };
    start = next;
    return span;
  });
}

/** Moves the boundary after one part, so that it has this size. Without a size, all become equal. */
export function resized<T extends { weight: number }>(
  parts: T[],
  { index, size, now, min }: { index: number; size: number | undefined; now: Span[]; min: number },
): T[] {
  if (size === undefined) return parts.map((part) => ({ ...part, weight: 1 }));
  const gain = size - (now[index]?.size ?? size);
  const change = (at: number) => (at === index ? gain : at === index + 1 ? -gain : 0);
  return parts.map((part, at) => ({ ...part, weight: Math.max(0, (now[at]?.size ?? min) + change(at) - min) }));
}

/** Takes what it can from storage, which another version or a hand may have written. */
export function readColumns(stored: unknown): Column[] {
  const seen = new Set<string>();
  const records = (list: unknown) =>
    (Array.isArray(list) ? list : []).filter((entry): entry is Record<string, unknown> => entry instanceof Object);
  const weightOf = ({ weight }: Record<string, unknown>) => (typeof weight === "number" && weight >= 0 ? weight : 1);
  const readTile = (tile: Record<string, unknown>) => {
    if (typeof tile.id !== "string" || seen.has(tile.id)) return [];
    seen.add(tile.id);
    return [{ id: tile.id, weight: weightOf(tile) }];
  };
  return records(stored)
    .map((column) => ({ weight: weightOf(column), tiles: records(column.tiles).flatMap(readTile) }))
    .filter(({ tiles }) => tiles.length > 0);
}
