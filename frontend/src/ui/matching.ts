import type { TextRange } from "@sdk";

/** Drops case and accents, and keeps every character's place. */
export function foldText(text: string): string {
  return text.replace(/[A-Z\u00c0-\u052f\u1e00-\u1fff]/g, (letter) => letter.normalize("NFD").charAt(0).toLowerCase());
}

export function wordsOf(typed: string): string[] {
  return foldText(typed.normalize()).split(/\s+/).filter(Boolean);
}

export interface TextMatch {
  /** Greater is better. */
  score: number;
  ranges: TextRange[];
}

const startsWord = (text: string, at: number) => at === 0 || /[^\p{L}\p{N}]/u.test(text.charAt(at - 1));

/** Finds every word in a folded text, in any order. One that starts a word counts for more, and the first word most. */
export function matchWords(folded: string, words: string[]): TextMatch | undefined {
  const found: TextRange[] = [];
  let score = 0;
  for (const word of words) {
    const first = folded.indexOf(word);
    if (first < 0) return undefined;
    let at = first;
    while (at >= 0 && !startsWord(folded, at)) at = folded.indexOf(word, at + 1);
    score += at === 0 ? 4 : at > 0 ? 3 : 1;
    const start = at < 0 ? first : at;
    found.push({ start, end: start + word.length });
  }
  const whole = folded.replace(/…$/, "") === words.join(" ");
  return { score: score / (words.length || 1) + (whole ? 2 : 0), ranges: found.sort((a, b) => a.start - b.start) };
}

/** Finds letters that start words, in order: "na" in "new agent". */
export function matchInitials(folded: string, letters: string): TextMatch | undefined {
  const ranges: TextRange[] = [];
  for (let at = 0; at < folded.length && ranges.length < letters.length; at++) {
    if (folded[at] === letters[ranges.length] && startsWord(folded, at)) ranges.push({ start: at, end: at + 1 });
  }
  return ranges.length === letters.length ? { score: 2, ranges } : undefined;
}
