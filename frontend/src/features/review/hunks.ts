import { count } from "@/ui/format";
import type { DiffSide, Hunk } from "@sdk";

/** One of git's hunks. The numbers are those of its @@ line. */
export interface PatchHunk extends Hunk {
  /** The function or section that git found above it. */
  heading: string;
  body: string;
}

/** Lines of the old file, both ends included. They keep their numbers while the agent edits. */
export type Span = [first: number, last: number];

/** The unchanged lines that the user asked for, and the file to take them from. */
export interface Context {
  spans: Span[];
  side: DiffSide;
  lines: string[];
}

/** What stands above a hunk, or below the last. */
export interface Bar {
  hunk: number | undefined;
  /** It ends at Infinity while the file's length is not known. */
  hidden: Span | undefined;
  /** The new file's line that it follows, or 0. */
  after: number;
}

const gitContext = 3;
/** A longer line, as in minified code, would wrap over many screens. */
const maxLineLength = 2_000;
const hunkHeader = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?([^\n]*)\n/;

export function parseHunks(part: string): PatchHunk[] {
  return part.split(/(?<=\n)(?=@@ )/).flatMap((text) => {
    const match = hunkHeader.exec(text);
    if (!match) return [];
    const [oldStart = 0, oldLines = 0, newStart = 0, newLines = 0] = [1, 2, 3, 4].map((at) => Number(match[at] ?? 1));
    return { oldStart, oldLines, newStart, newLines, heading: match[5] ?? "", body: text.slice(match[0].length) };
  });
}

export function hasLongLines({ body }: PatchHunk): boolean {
  return body.length > maxLineLength && body.split("\n").some((line) => line.length > maxLineLength);
}

/** Whether a line is removed and added with only its ending changed, which makes the two look the same. */
export function changesLineEndings({ body }: PatchHunk): boolean {
  if (!body.includes("\r\n")) return false;
  const lines = body.split("\n");
  const removed = new Set(lines.filter((line) => line.startsWith("-")).map((line) => line.slice(1)));
  const otherEnding = (line: string) => (line.endsWith("\r") ? line.slice(0, -1) : `${line}\r`);
  return lines.some((line) => line.startsWith("+") && removed.has(otherEnding(line.slice(1))));
}

function shortened(body: string): string {
  if (body.length <= maxLineLength) return body;
  const cut = (line: string) =>
    `${line.slice(0, maxLineLength)}… ${count(line.length - maxLineLength, "more character")}`;
  return body.replace(/[^\n]+/g, (line) => (line.length > maxLineLength ? cut(line) : line));
}

export function withSpan(spans: Span[], [first, last]: Span): Span[] {
  const touches = ([from, to]: Span) => from <= last + 1 && to >= first - 1;
  const ends = [first, last, ...spans.filter(touches).flat()];
  return [...spans.filter((span) => !touches(span)), [Math.min(...ends), Math.max(...ends)]];
}

/** Where a side of a hunk begins. Git numbers an empty side by the line before it. */
const begins = (start: number, lines: number) => (lines === 0 ? start + 1 : start);

/** Writes the hunks out again with the context that was asked for, and says what is still hidden between them. */
export function layOut(hunks: PatchHunk[], context: Context | undefined): { text: string; bars: Bar[] } {
  const gaps = [...hunks, undefined].map((hunk, index) => openGap(hunks[index - 1], hunk, context));
  const bars = gaps.flatMap(({ hidden, after }, index): Bar[] => {
    const hunk = index < hunks.length ? index : undefined;
    return hunk === undefined && !hidden ? [] : [{ hunk, hidden, after }];
  });
  const written = hunks.map(({ oldStart, oldLines, newStart, newLines, body }, index) => {
    const [above, below] = [gaps[index]?.bottom ?? [], gaps[index + 1]?.top ?? []];
    const side = (start: number, lines: number) => {
      const total = lines + above.length + below.length;
      return `${total === 0 ? start : begins(start, lines) - above.length},${total}`;
    };
    const unchanged = (lines: string[]) => lines.map((line) => ` ${line}\n`).join("");
    const lines = shortened(unchanged(above) + body + unchanged(below));
    return `@@ -${side(oldStart, oldLines)} +${side(newStart, newLines)} @@\n${lines}`;
  });
  return { text: written.join(""), bars };
}

/** The lines between two hunks: those shown at its top and its bottom, and the rest. */
function openGap(before: PatchHunk | undefined, next: PatchHunk | undefined, context: Context | undefined) {
  const first = before ? begins(before.oldStart, before.oldLines) + before.oldLines : 1;
  const shift = before ? begins(before.newStart, before.newLines) + before.newLines - first : 0;
  const offset = context?.side === "new" ? shift : 0;
  const fileEnd = context ? context.lines.length - offset : endsFile(before) ? first - 1 : Infinity;
  const last = next ? begins(next.oldStart, next.oldLines) - 1 : fileEnd;

  const covering = (line: number) => context?.spans.find(([from, to]) => from <= line && line <= to);
  const from = before ? Math.min(last, covering(first)?.[1] ?? first - 1) + 1 : first;
  const to = next ? Math.max(from, covering(last)?.[0] ?? last + 1) - 1 : last;
  const lines = (start: number, end: number) => context?.lines.slice(start - 1 + offset, end + offset) ?? [];
  const hidden: Span | undefined = from <= to ? [from, to] : undefined;
  return { top: lines(first, from - 1), bottom: lines(to + 1, last), hidden, after: from - 1 + shift };
}

function endsFile(hunk: PatchHunk | undefined): boolean {
  const lastLines = hunk?.body.split("\n").slice(-gitContext - 1, -1) ?? [];
  return lastLines.length < gitContext || !lastLines.every((line) => line.startsWith(" "));
}

export function splitLines(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}
