/** Markdown without its commonest marks, for a place that shows only text. Code blocks are left as they are. */
export function plainWords(markdown: string): string {
  return markdown
    .split(/^[ \t]*```.*$/m)
    .map((part, index) => (index % 2 ? part.replace(/^\n|\n$/g, "") : withoutMarks(part)))
    .join("")
    .trim();
}

function withoutMarks(prose: string): string {
  return prose
    .replace(/^\|[ :|-]+\|\n/gm, "")
    .replace(/^\| *(.*?) *\|$/gm, (_, cells: string) => cells.replaceAll(" | ", " · "))
    .replace(/^#{1,6} +/gm, "")
    .replace(/^( *)[-*] +/gm, "$1• ")
    .replace(/`([^`\n]+)`|\*\*(\S[^*\n]*)\*\*/g, (_, code?: string, strong?: string) => code ?? strong ?? "");
}
