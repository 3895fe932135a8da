import { expect, test } from "vitest";
import { appendToBlocks, maxBlockLength } from "./blocks";

function stream(text: string, chunkLength: number): string[] {
  let blocks: string[] = [];
  for (let at = 0; at < text.length; at += chunkLength)
    blocks = appendToBlocks(blocks, text.slice(at, at + chunkLength));
  return blocks;
}

const numbers = Array.from({ length: 50_000 }, (_, index) => `${index + 1} `).join("");

test("a reply of ordinary length is one block", () => {
  expect(stream("# Title\n\nText\n\n- a\n- b", 3)).toEqual(["# Title\n\nText\n\n- a\n- b"]);
  expect(appendToBlocks([], "")).toEqual([]);
});

test.each([
  ["one paragraph", numbers],
  ["many paragraphs", "A sentence or two.\n\n".repeat(5_000)],
  ["no spaces", "x".repeat(100_000)],
  ["only blank lines", "\n".repeat(40_000)],
  ["characters outside the basic plane", `x${"🌲".repeat(30_000)}`],
])("%s stays whole, in bounded blocks, however it is chunked", (_, text) => {
  const blocks = appendToBlocks([], text);
  expect(blocks.join("")).toBe(text);
  expect(Math.max(...blocks.map(({ length }) => length))).toBeLessThanOrEqual(maxBlockLength);
  expect(blocks.filter((block) => /\p{Surrogate}/u.test(block))).toEqual([]);
  expect(stream(text, 997)).toEqual(blocks);
});

test("words are not cut", () => {
  expect(appendToBlocks([], numbers).filter((block) => !block.endsWith(" "))).toEqual([]);
});

test("a blank line in code or in a list item does not end a block", () => {
  const code = `\`\`\`\`md\n${"```\nline\n\n".repeat(600)}\`\`\`\`\n\n`;
  expect(appendToBlocks([], `${code}After`)).toEqual([code, "After"]);
  const item = `- item\n\n${"  more of it\n\n".repeat(500)}`;
  expect(appendToBlocks([], `${item}After`)).toEqual([item, "After"]);
});

test("code too long for one block goes on as code in the next", () => {
  const code = "# not a heading\n".repeat(3_000);
  const blocks = stream(`\`\`\`sh\n${code}\`\`\`\n`, 501);
  expect(blocks.length).toBeGreaterThan(2);
  expect(blocks.filter((block) => !block.startsWith("```sh\n"))).toEqual([]);
  expect(blocks.map((block) => block.slice("```sh\n".length)).join("")).toBe(`${code}\`\`\`\n`);
});
