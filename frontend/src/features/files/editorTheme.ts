import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colour = (name: string) => `var(--color-${name})`;
const tint = (name: string, percent: number) => `color-mix(in srgb, ${colour(name)} ${percent}%, transparent)`;
const line = `1px solid ${colour("line")}`;

const syntax = HighlightStyle.define([
  { tag: tags.comment, color: "var(--code-comment)" },
  { tag: [tags.keyword, tags.tagName, tags.processingInstruction], color: "var(--code-keyword)" },
  { tag: tags.heading, color: "var(--code-keyword)", fontWeight: "600" },
  { tag: [tags.string, tags.monospace, tags.url], color: "var(--code-string)" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape], color: "var(--code-constant)" },
  {
    tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.attributeName],
    color: "var(--code-function)",
  },
  { tag: [tags.typeName, tags.className], color: "var(--code-type)" },
  { tag: tags.strong, fontWeight: "600" },
  { tag: tags.emphasis, fontStyle: "italic" },
]);

const control = {
  height: "24px",
  margin: "0",
  padding: "0 8px",
  border: line,
  borderRadius: "6px",
  background: colour("raised"),
  color: colour("ink"),
  font: "12px var(--font-sans)",
};

const frame = EditorView.theme({
  "&": { height: "100%", color: colour("ink"), backgroundColor: colour("page"), fontSize: "12px" },
  "&.cm-focused, .cm-content:focus-visible": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", fontVariantLigatures: "none", lineHeight: "20px" },
  ".cm-content": { padding: "6px 0" },
  ".cm-cursor": { borderLeft: `2px solid ${colour("accent")}` },
  ".cm-gutters": { border: "none", backgroundColor: colour("page"), color: colour("faint") },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "40px", padding: "0 8px 0 12px" },
  ".cm-activeLine": { backgroundColor: tint("ink", 4) },
  ".cm-activeLineGutter": { backgroundColor: tint("ink", 4), color: colour("ink") },
  ".cm-selectionBackground": { background: tint("ink", 12) },
  "&.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": { background: tint("working", 24) },
  ".cm-selectionMatch": { backgroundColor: tint("ink", 9) },
  "&.cm-focused .cm-matchingBracket": { backgroundColor: "transparent", outline: `1px solid ${colour("line-strong")}` },
  "&.cm-focused .cm-nonmatchingBracket": { backgroundColor: colour("removed") },
  ".cm-searchMatch": { backgroundColor: tint("needs-you", 18) },
  ".cm-searchMatch-selected": { outline: `1px solid ${colour("needs-you")}` },
  ".cm-specialChar": { color: colour("failed") },

  ".cm-panels": { zIndex: "auto", backgroundColor: colour("inset"), color: colour("ink") },
  ".cm-panels-top": { borderBottom: line },
  ".cm-panel.cm-search": {
    display: "flex",
    flexWrap: "wrap",
    alignItems: "center",
    gap: "4px",
    padding: "6px 30px 6px 8px",
    "& input, & button, & label": { margin: "0" },
    "& br, & [name=select]": { display: "none" },
    // Replacing gets a line of its own.
    "&::before": { content: '""', order: "1", flexBasis: "100%", marginTop: "-4px" },
    "& [name^=replace]": { order: "2" },
    "& label": { display: "flex", alignItems: "center", gap: "4px", padding: "0 4px", fontSize: "12px" },
    "& input[type=checkbox]": { margin: "0", accentColor: colour("accent") },
    "& [name=close]": { top: "6px", right: "4px", width: "24px", height: "24px", fontSize: "16px" },
  },
  ".cm-textfield": { ...control, flex: "1 1 130px", minWidth: "0", borderColor: colour("line-strong") },
  ".cm-button, .cm-button:active": { ...control, backgroundImage: "none" },

  "&.cm-merge-b .cm-changedLine": { backgroundColor: colour("yours") },
  "&.cm-merge-b .cm-changedText": { background: tint("working", 16) },
  ".cm-deletedChunk": { backgroundColor: colour("needs-you-wash") },
  "&.cm-merge-b .cm-deletedChunk .cm-deletedText": { background: tint("needs-you", 16) },
  ".cm-deletedChunk .cm-chunkButtons": { position: "sticky", right: "4px", float: "right" },
  ".cm-deletedChunk .cm-chunkButtons button": { ...control, height: "20px", fontSize: "11px" },
  ".cm-collapsedLines": { background: colour("inset"), color: colour("soft"), fontFamily: "var(--font-sans)" },
});

export const editorTheme = [frame, syntaxHighlighting(syntax)];
