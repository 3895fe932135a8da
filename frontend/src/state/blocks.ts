/** Past this length a block ends at the next gap between paragraphs. */
const preferredLength = 4_000;
/** A block never gets much longer than this, even in the middle of a paragraph or of code. */
export const maxBlockLength = 16_000;

const fenceLine = /^( {0,8})(`{3,40}|~{3,40})([^`]*)$/;

interface Fence {
  indent: string;
  marker: string;
  language: string;
}

/**
 * Adds text to Markdown that is kept as blocks, each of which can be parsed alone. Only the last block is ever
 * looked at again, so a long reply costs no more for each delta than a short one.
 */
export function appendToBlocks(blocks: readonly string[], text: string): string[] {
  const result = blocks.slice(0, -1);
  const source = (blocks.at(-1) ?? "") + text;
  let start = 0;
  let reopening = "";
  for (;;) {
    const window = reopening + source.slice(start, start + maxBlockLength + 1);
    const cut = findCut(window);
    if (!cut) return window ? [...result, window] : result;
    result.push(window.slice(0, cut.at));
    start += cut.at - reopening.length;
    // Markdown closes a fence at the end of a block by itself; the next block has to open it again.
    reopening = cut.fence ? `${cut.fence.indent}${cut.fence.marker}${cut.fence.language}\n` : "";
  }
}

function findCut(text: string): { at: number; fence?: Fence } | undefined {
  if (text.length <= preferredLength) return undefined;
  let fence: Fence | undefined;
  let afterBlank = false;
  let lineStart = 0;
  for (;;) {
    const startsParagraph = afterBlank && !fence && /\S/.test(text.charAt(lineStart));
    if (startsParagraph && lineStart >= preferredLength) return { at: lineStart };
    const lineEnd = text.indexOf("\n", lineStart);
    if (lineEnd < 0 || lineEnd >= maxBlockLength) break;
    const line = text.slice(lineStart, lineEnd);
    fence = fenceAfter(line, fence);
    afterBlank = line.trim() === "";
    lineStart = lineEnd + 1;
  }
  if (text.length <= maxBlockLength) return undefined;
  return { at: lineStart >= preferredLength ? lineStart : cutInsideLine(text), fence };
}

function fenceAfter(line: string, open: Fence | undefined): Fence | undefined {
  const [, indent = "", marker, info = ""] = fenceLine.exec(line) ?? [];
  if (!marker) return open;
  if (!open) return { indent, marker, language: info.trim().slice(0, 40) };
  return marker.startsWith(open.marker) && info.trim() === "" ? undefined : open;
}

function cutInsideLine(text: string): number {
  const afterSpace = text.lastIndexOf(" ", maxBlockLength - 1) + 1;
  if (afterSpace >= preferredLength) return afterSpace;
  const splitsCharacter = (text.codePointAt(maxBlockLength - 1) ?? 0) > 0xffff;
  return splitsCharacter ? maxBlockLength - 1 : maxBlockLength;
}
