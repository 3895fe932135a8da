import { linesOf } from "@/ui/hunkText";

export interface QuotedLine {
  kind: "added" | "removed" | "same";
  text: string;
}

/** The last lines of the piece of a diff that a thread is about. */
export function quoteOf(hunk = "", length = 4): QuotedLine[] {
  const lines = linesOf(hunk);
  const start = lines.findLastIndex((line) => line.startsWith("@@")) + 1;
  return lines
    .slice(start)
    .filter((line) => !line.startsWith("\\"))
    .slice(-length)
    .map((line) => ({
      kind: line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : "same",
      text: line.slice(1, 400),
    }));
}
