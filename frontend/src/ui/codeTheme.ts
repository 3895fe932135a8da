import type { Theme } from "@pierre/highlights";

/** One theme for diffs and code blocks. Its colours are the --code-* variables, which follow light and dark. */
export const codeTheme: Theme = {
  name: "spinney",
  appearance: "dark",
  cssVariables: { prefix: "--code-" },
  style: {
    "editor.foreground": "foreground",
    "editor.background": "background",
    syntax: {
      comment: "comment",
      keyword: "keyword",
      preproc: "keyword",
      tag: "keyword",
      title: "keyword",
      "property.json_key": "keyword",
      string: "string",
      "text.literal": "string",
      boolean: "constant",
      constant: "constant",
      number: "constant",
      function: "function",
      attribute: "function",
      type: "type",
      constructor: "type",
      selector: "type",
    },
  },
};
