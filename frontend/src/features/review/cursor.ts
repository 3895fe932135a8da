import type { DiffSide } from "@sdk";

/** A line that is drawn. An unchanged one has both numbers. */
export interface Line {
  old?: number;
  new?: number;
  hunk: number;
  text: string;
}

export interface Spot {
  side: DiffSide;
  number: number;
}

/** On a file's header, unless it has a line. With an anchor, it covers the lines between the two. */
export interface Cursor {
  fileId: string;
  line?: Spot;
  anchor?: Spot;
}

/** A file as the cursor meets it. A folded one has no lines. */
export interface Stop {
  id: string;
  lines: Line[];
}

export type Step = 1 | -1;

export function spotOf(line: Line): Spot {
  return line.new === undefined ? { side: "old", number: line.old ?? 0 } : { side: "new", number: line.new };
}

export function indexOf(lines: Line[], spot: Spot | undefined): number {
  return spot ? lines.findIndex((line) => line[spot.side] === spot.number) : -1;
}

const isChanged = (line: Line) => line.old === undefined || line.new === undefined;

function on({ id, lines }: Stop, index: number): Cursor {
  const line = lines[index];
  return line ? { fileId: id, line: spotOf(line) } : { fileId: id };
}

function find(stops: Stop[], cursor: Cursor) {
  const file = stops.findIndex(({ id }) => id === cursor.fileId);
  const lines = stops[file]?.lines ?? [];
  return { file, lines, index: indexOf(lines, cursor.line) };
}

/** Keeps the cursor on something that is drawn. If its file has gone, it takes the one now in that place. */
export function settled(stops: Stop[], cursor: Cursor, place: number): Cursor | undefined {
  const { file, lines, index } = find(stops, cursor);
  const stop = stops[file < 0 ? Math.min(place, stops.length - 1) : file];
  const { line, anchor } = cursor;
  if (!stop || file < 0 || !line) return stop && { fileId: stop.id };
  if (index >= 0) return anchor && indexOf(lines, anchor) < 0 ? on(stop, index) : cursor;
  const next = lines.findIndex((each) => (each[line.side] ?? 0) > line.number);
  return on(stop, next < 0 ? lines.length - 1 : next);
}

export function byLine(stops: Stop[], cursor: Cursor, step: Step): Cursor {
  const { file, lines, index } = find(stops, cursor);
  const within = index + step >= -1 && index + step < lines.length;
  const stop = stops[within ? file : file + step];
  if (!stop) return cursor;
  return on(stop, within ? index + step : step > 0 ? -1 : stop.lines.length - 1);
}

/** A range stays in its file. */
export function extended(stops: Stop[], cursor: Cursor, step: Step): Cursor {
  const { lines, index } = find(stops, cursor);
  const line = lines[index + step];
  return line ? { fileId: cursor.fileId, line: spotOf(line), anchor: cursor.anchor ?? cursor.line } : cursor;
}

/** Back from inside a file is its own header. */
export function byFile(stops: Stop[], cursor: Cursor, step: Step): Cursor {
  const { file } = find(stops, cursor);
  const stop = stops[step < 0 && cursor.line ? file : file + step];
  return stop ? on(stop, -1) : cursor;
}

/** To the first changed line of a hunk, in this file or another. */
export function byHunk(stops: Stop[], cursor: Cursor, step: Step): Cursor {
  const { file, index } = find(stops, cursor);
  for (let at = file, stop = stops[at]; stop; at += step, stop = stops[at]) {
    const starts = new Map<number, number>();
    stop.lines.forEach((line, place) => isChanged(line) && !starts.has(line.hunk) && starts.set(line.hunk, place));
    const ahead = [...starts.values()].filter((place) => at !== file || (place - index) * step > 0);
    const target = ahead.at(step > 0 ? 0 : -1);
    if (target !== undefined) return on(stop, target);
  }
  return cursor;
}

/** Line 0 stands for the whole file. */
export interface LineRange {
  side: DiffSide;
  first: number;
  last: number;
}

/** The lines under the cursor, on one side: the old file's only if they show a removal and no addition. */
export function rangeOf(lines: Line[], { line, anchor = line }: Cursor): LineRange | undefined {
  const ends = [indexOf(lines, line), indexOf(lines, anchor)];
  if (ends.includes(-1)) return undefined;
  const covered = lines.slice(Math.min(...ends), Math.max(...ends) + 1);
  const lacks = (side: DiffSide) => covered.some((each) => each[side] === undefined);
  const side = lacks("new") && !lacks("old") ? "old" : "new";
  const numbers = covered.flatMap((each) => each[side] ?? []);
  return { side, first: numbers[0] ?? 0, last: numbers.at(-1) ?? 0 };
}

export function describeRange({ side, first, last }: LineRange): string {
  if (first === 0) return "Whole file";
  const lines = first === last ? `Line ${first}` : `Lines ${first}–${last}`;
  return side === "old" ? `Old ${lines.toLowerCase()}` : lines;
}
