const returnKey = 0xff0d;
const tabKey = 0xff09;
const unicodeKeys = 0x1000000;

/** The X keys that type a text. Other control characters are left out. */
export function keysymsOf(text: string): number[] {
  return Array.from(text.replace(/[^\P{Cc}\t\n]/gu, ""), (character) => {
    if (character === "\n") return returnKey;
    if (character === "\t") return tabKey;
    const point = character.codePointAt(0) ?? 0;
    return point <= 0xff ? point : unicodeKeys + point;
  });
}
