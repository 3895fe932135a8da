import type { ReadFile } from "@sdk";

const encodings = {
  "utf-8": "UTF-8",
  "utf-16le": "UTF-16 LE",
  "utf-16be": "UTF-16 BE",
  "windows-1252": "Windows-1252",
  "iso-8859-1": "ISO 8859-1",
};
const endings = { lf: "LF", crlf: "CRLF", cr: "CR", mixed: "Mixed endings" };

/** How a file is spelt, which saving keeps. */
export function spelling({ encoding = "utf-8", bom, lineEndings = "lf" }: ReadFile): string {
  return `${encodings[encoding]}${bom && encoding === "utf-8" ? " with BOM" : ""} · ${endings[lineEndings]}`;
}

export function encodingNote({ encoding }: ReadFile): string | undefined {
  if (!encoding || encoding.startsWith("utf")) return undefined;
  return `This file is not UTF-8, so it is shown as ${encodings[encoding]}. If letters look wrong it has another encoding; the bytes that you leave alone are kept.`;
}

/** One level of a text's indentation. */
export function indentOf(text: string): string {
  const indents = text.slice(0, 20_000).match(/^(\t| {2,}(?![ *]))/gm) ?? [];
  const spaces = indents.filter((indent) => indent !== "\t");
  if (spaces.length * 2 < indents.length) return "\t";
  return spaces.length > 0 && spaces.every(({ length }) => length % 4 === 0) ? "    " : "  ";
}
