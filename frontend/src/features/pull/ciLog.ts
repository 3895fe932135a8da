export interface Piece {
  text: string;
  /** One of the terminal's eight colours, from 0. */
  colour?: number;
  bold?: boolean;
}

export interface LogLine {
  pieces: Piece[];
  kind?: "heading" | "error" | "warning";
}

type Style = Omit<Piece, "text">;

/** A longer line is cut, since all of it would have to be laid out. */
export const maxLineLength = 2000;

const [escape, bell] = [String.fromCharCode(27), String.fromCharCode(7)];
const sequence = new RegExp(
  `${escape}(?:\\[([0-?]*)[ -/]*([@-~])|\\][^${bell}${escape}]*(?:${bell}|${escape}\\\\)?|[ -/]*[0-~]?)`,
  "g",
);
const timestamp = /^\uFEFF?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z ?/;
// How the runners of GitHub and Gitea mark a line.
const directive = /^(?:##\[(group|endgroup|error|warning)\]|::(group|endgroup|error|warning)(?: [^:]*)?::)/;
const kinds: Record<string, LogLine["kind"]> = { group: "heading", error: "error", warning: "warning" };

function restyle(style: Style, parameters: string): Style {
  let { colour, bold } = style;
  const codes = parameters.split(";").map((code) => Number.parseInt(code) || 0);
  for (let at = 0; at < codes.length; at++) {
    const code = codes[at] ?? 0;
    if (code === 0 || code === 39) colour = undefined;
    if (code === 0 || code === 22) bold = undefined;
    if (code === 1) bold = true;
    if ((code >= 30 && code <= 37) || (code >= 90 && code <= 97)) colour = code % 10;
    if (code === 38 || code === 48) {
      // Colours beyond the first sixteen are not drawn, as they might not be legible on the page.
      const [mode, index = 16] = codes.slice(at + 1, at + 3);
      if (code === 38) colour = mode === 5 && index < 16 ? index % 8 : undefined;
      at += mode === 5 ? 2 : mode === 2 ? 4 : 0;
    }
  }
  return { colour, bold };
}

/** Splits a log into styled lines, as a terminal would have left them: a colour lasts, and a progress bar shows its end. */
export function parseLog(log: string): LogLine[] {
  const lines: LogLine[] = [];
  let style: Style = {};
  for (const raw of log.trimEnd().split("\n")) {
    const stamped = raw.replace(timestamp, "");
    const [mark = "", bracketed, colons] = directive.exec(stamped) ?? [];
    const name = bracketed ?? colons ?? "";
    if (name === "endgroup") continue;
    let pieces: Piece[] = [];
    for (const pass of stamped.slice(mark.length).split("\r")) {
      const drawn: Piece[] = [];
      let [from, room] = [0, maxLineLength];
      const draw = (to: number) => {
        const text = pass.slice(from, to);
        if (text && room >= 0) drawn.push({ ...style, text: text.length > room ? `${text.slice(0, room)}…` : text });
        room -= text.length;
      };
      for (const found of pass.matchAll(sequence)) {
        draw(found.index);
        from = found.index + found[0].length;
        if (found[2] === "m") style = restyle(style, found[1] ?? "");
      }
      draw(pass.length);
      if (drawn.length > 0) pieces = drawn;
    }
    lines.push({ pieces, kind: kinds[name] });
  }
  return lines;
}

export function textOf({ pieces }: LogLine): string {
  return pieces.map(({ text }) => text).join("");
}

/** The line to open at: a runner cleans up after a failure, so the last error says more than the end. */
export function lineOfInterest(lines: LogLine[]): number {
  const error = lines.findLastIndex(({ kind }) => kind === "error");
  return error < 0 ? lines.length - 1 : error;
}
