import { fileId } from "@/ui/roots";
import type { Comment, Range } from "@sdk";
import type { Draft } from "./commentDrafts";
import { indexOf, spotOf, type Line, type LineRange, type Spot } from "./cursor";

/** A comment, a draft, or a comment with the draft that rewrites it. */
export interface Remark {
  id: string;
  fileId: string;
  path: string;
  range: LineRange;
  quote: string;
  /** The line that it is drawn under. Without one, it shows its quote. */
  under: Spot | undefined;
  comment?: Comment;
  draft?: Draft;
}

/** A draft whose comment has been sent or removed meanwhile carries on as a new one. */
export function placeRemarks(comments: Comment[], drafts: Draft[], linesOf: (fileId: string) => Line[]): Remark[] {
  const remark = (source: Comment | Draft, find: (lines: Line[]) => Line | undefined): Remark => {
    const { id, path, side, line, endLine, quote } = source;
    const found = line === 0 ? undefined : find(linesOf(fileId(source)));
    const range = { side, first: line, last: endLine };
    return { id, fileId: fileId(source), path, range, quote, under: found && spotOf(found) };
  };
  const rewrites = (draft: Draft, comment: Comment) => draft.id === comment.id && !comment.sentAt;
  return [
    ...comments.map((comment) => {
      const end = { side: comment.side, number: comment.endLine };
      const placed = remark(comment, (lines) => (comment.placed ? lines[indexOf(lines, end)] : undefined));
      return { ...placed, comment, draft: drafts.find((draft) => rewrites(draft, comment)) };
    }),
    ...drafts
      .filter((draft) => !comments.some((comment) => rewrites(draft, comment)))
      .map((draft) => ({ ...remark(draft, (lines) => nearestMatch(lines, draft)), id: `draft ${draft.id}`, draft })),
  ];
}

/** The daemon follows only saved comments, so a draft follows the text of its last line. */
function nearestMatch(lines: Line[], { side, endLine, quote }: Draft): Line | undefined {
  const text = quote.split("\n").at(-1);
  const distance = (line: Line) => Math.abs((line[side] ?? 0) - endLine);
  return lines.filter((line) => line[side] && line.text === text).sort((a, b) => distance(a) - distance(b))[0];
}

/** The numbers of a comment that is not placed count in another version of its file, so saved anew it is on the whole file. */
export function draftFrom({ id, root, path, side, line, endLine, quote, placed }: Comment, ranges: Range[]): Draft {
  return { id, root, path, side, quote, ranges, ...(placed ? { line, endLine } : { line: 0, endLine: 0 }) };
}

export function quoteOf(lines: Line[], { side, first, last }: LineRange): string {
  const inside = (number = -1) => first <= number && number <= last;
  return lines.flatMap((line) => (inside(line[side]) ? line.text : [])).join("\n");
}

export function isUnder({ under }: Pick<Remark, "under">, spot: Spot | undefined): boolean {
  return under?.side === spot?.side && under?.number === spot?.number;
}
