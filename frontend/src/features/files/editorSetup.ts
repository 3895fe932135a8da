import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, LanguageDescription } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { unifiedMergeView } from "@codemirror/merge";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  type Command,
} from "@codemirror/view";
import { asDocument, diffConfig } from "./combine";
import { editorTheme } from "./editorTheme";
import { indentOf } from "./fileFacts";
import { nameOf } from "./paths";

const windowKeys = ["Mod-[", "Mod-]", "Mod-g", "Mod-Alt-g", "Mod-Shift-l"];
// The daemon sends a byte that is not UTF-8 as this character plus the byte.
const strayBase = 0x10ff00;

const phrases = {
  next: "Next",
  previous: "Previous",
  "match case": "Match case",
  regexp: "Regex",
  "by word": "Whole word",
  replace: "Replace",
  "replace all": "Replace all",
  close: "Close",
};

export function editorSetup(path: string, text: string): Extension {
  return [
    EditorState.lineSeparator.of("\n"),
    EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r\n?/g, "\n")),
    EditorState.allowMultipleSelections.of(true),
    EditorState.phrases.of(phrases),
    EditorView.contentAttributes.of({
      "aria-label": `Text of ${path}`,
      "aria-description": "Press Escape and then Tab to leave the editor.",
      tabindex: "0",
    }),
    indentUnit.of(indentOf(text)),
    history(),
    lineNumbers(),
    drawSelection({ cursorBlinkRate: 0 }),
    highlightActiveLine(),
    highlightActiveLineGutter(),
    highlightSpecialChars({ addSpecialChars: /[\u{10ff80}-\u{10ffff}]/u, render: specialCharacter }),
    highlightSelectionMatches(),
    bracketMatching(),
    indentOnInput(),
    search({ top: true, literal: true }),
    tabIndentsWhileEditing(),
    keymap.of(
      [...searchKeymap, ...historyKeymap, ...defaultKeymap].filter(({ key }) => !windowKeys.includes(key ?? "")),
    ),
    editorTheme,
  ];
}

function specialCharacter(code: number, description: string | null, placeholder: string): HTMLElement {
  const byte = code > strayBase && (code - strayBase).toString(16).toUpperCase();
  return Object.assign(document.createElement("span"), {
    className: "cm-specialChar",
    textContent: byte ? `\\x${byte}` : placeholder,
    title: byte ? "A byte that is not UTF-8. Saving keeps it." : (description ?? `U+${code.toString(16)}`),
  });
}

/** Tab passes through an editor that it only arrived in, and leaves one after Escape. */
function tabIndentsWhileEditing(): Extension {
  let editing = false;
  const indent: Command = (view) => {
    const { state } = view;
    if (state.readOnly || state.selection.ranges.some(({ empty }) => !empty)) return indentMore(view);
    view.dispatch(state.replaceSelection(state.facet(indentUnit)), { scrollIntoView: true, userEvent: "input" });
    return true;
  };
  return [
    EditorView.domEventObservers({
      blur: () => void (editing = false),
      mousedown: () => void (editing = true),
      keydown: ({ key }) => {
        if (key !== "Tab" && key !== "Shift") editing = key !== "Escape";
      },
    }),
    keymap.of([{ key: "Tab", run: (view) => editing && indent(view), shift: (view) => editing && indentLess(view) }]),
  ];
}

export async function languageOf(path: string): Promise<Extension> {
  return (await LanguageDescription.matchFilename(languages, nameOf(path))?.load()) ?? [];
}

/** Shows another version's lines above those that differ from them. */
export function comparison(theirs: string): Extension {
  return unifiedMergeView({
    original: asDocument(theirs),
    diffConfig,
    gutter: false,
    collapseUnchanged: { margin: 3, minSize: 6 },
    mergeControls: (type, onclick) =>
      type === "reject"
        ? Object.assign(document.createElement("button"), { type: "button", textContent: "Take these lines", onclick })
        : document.createElement("span"),
  });
}
