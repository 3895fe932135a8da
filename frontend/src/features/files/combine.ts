import { Chunk } from "@codemirror/merge";
import { Text } from "@codemirror/state";

export const diffConfig = { scanLimit: 5000, timeout: 300 };

/** Unlike CodeMirror's own splitting, this keeps a CR that is not part of a line ending. */
export function asDocument(text: string): Text {
  return Text.of(text.split("\n"));
}

/** Both sides' changes to one text, or undefined if they touch the same or neighbouring lines. */
export function combine(base: string, mine: string, theirs: string): string | undefined {
  // With a first and a last line that nobody changed, every chunk is whole lines. CodeMirror misplaces one at the very start.
  const padded = (text: string) => `\0\n${text}\n\0`;
  const original = padded(base);
  const edits = [padded(mine), padded(theirs)]
    .flatMap((side) =>
      Chunk.build(asDocument(original), asDocument(side), diffConfig).map(({ fromA, toA, fromB, toB }) => ({
        from: fromA,
        to: toA,
        text: side.slice(fromB, toB),
      })),
    )
    .sort((a, b) => a.from - b.from);
  let combined = "";
  let last: (typeof edits)[number] | undefined;
  for (const edit of edits) {
    if (last && edit.from === last.from && edit.to === last.to && edit.text === last.text) continue;
    if (last && edit.from <= last.to) return undefined;
    combined += original.slice(last?.to ?? 0, edit.from) + edit.text;
    last = edit;
  }
  return (combined + original.slice(last?.to ?? 0)).slice(2, -2);
}
