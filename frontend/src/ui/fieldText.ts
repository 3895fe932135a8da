/** A command as it is typed. Quotes group words, and nothing else is special, since no shell runs it. */
export function splitWords(text: string): string[] {
  const word = /(?:[^\s"']|"[^"]*"|'[^']*')+/g;
  if (text.replace(word, "").trim()) throw new Error("A quote is not closed.");
  return (text.match(word) ?? []).map((each) => each.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

export function joinWords(words: string[]): string {
  const quoted = (word: string) => `"${word.replaceAll('"', `"'"'"`)}"`;
  return words.map((word) => (/^[^\s"']+$/.test(word) ? word : quoted(word))).join(" ");
}

export function splitLines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Takes 1,000,000 and 0.5. It refuses 0,5 rather than guess. */
export function parseNumber(text: string, { whole = false } = {}): number {
  const digits = text.trim().replace(/^[1-9]\d{0,2}(,\d{3})+/, (grouped) => grouped.replaceAll(",", ""));
  if ((whole ? /^\d{1,9}$/ : /^(\d+\.?\d*|\.\d+)$/).test(digits)) return Number(digits);
  throw new Error(whole ? "Type a whole number, such as 8." : "Type a number, such as 2 or 0.5.");
}
