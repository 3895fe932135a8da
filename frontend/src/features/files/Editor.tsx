import { diff } from "@codemirror/merge";
import { Compartment, EditorState, StateEffect, Transaction } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { TextRange } from "@sdk";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { diffConfig } from "./combine";
import { comparison, editorSetup, languageOf } from "./editorSetup";

/** Where a file is to be opened. */
export interface Aim {
  line?: number;
  /** What to select in that line. */
  match?: TextRange;
  focus: boolean;
}

export interface Caret {
  line: number;
  column: number;
}

interface EditorProps {
  /** Names the file among all agents'. It must not change. */
  id: string;
  path: string;
  text: string;
  readOnly: boolean;
  wrap: boolean;
  /** Another version, to compare the text with. */
  theirs: string | undefined;
  aim: Aim | undefined;
  onAimed: () => void;
  onChange: (text: string) => void;
  onCaret: (caret: Caret) => void;
}

const [language, options, compared] = [new Compartment(), new Compartment(), new Compartment()];

// A file keeps its undo history, selection and scroll position while others are shown.
const putAway = new Map<string, { state: EditorState; scroll: StateEffect<unknown> }>();
const maxPutAway = 30;

function caretOf({ doc, selection }: EditorState): Caret {
  const line = doc.lineAt(selection.main.head);
  return { line: line.number, column: selection.main.head - line.from + 1 };
}

export function Editor({ id, path, text, readOnly, wrap, theirs, aim, onAimed, onChange, onCaret }: EditorProps) {
  const frame = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const held = useRef("");
  const typed = useEffectEvent(onChange);
  const moved = useEffectEvent(onCaret);
  const aimed = useEffectEvent(onAimed);
  const firstText = useEffectEvent(() => text);

  useLayoutEffect(() => {
    if (!frame.current) return;
    const listener = EditorView.updateListener.of(({ state, docChanged, selectionSet, transactions }) => {
      if (docChanged || selectionSet) moved(caretOf(state));
      if (!docChanged || transactions.every((each) => each.annotation(Transaction.remote))) return;
      held.current = state.doc.toString();
      typed(held.current);
    });
    const extensions = [editorSetup(path, firstText()), listener, language.of([]), options.of([]), compared.of([])];
    const kept = putAway.get(id);
    const state =
      kept?.state.update({ effects: StateEffect.reconfigure.of(extensions) }).state ??
      EditorState.create({ doc: firstText(), extensions });
    const created = new EditorView({ state, parent: frame.current, scrollTo: kept?.scroll });
    [view.current, held.current] = [created, state.doc.toString()];
    moved(caretOf(state));
    languageOf(path).then(
      (loaded) => view.current === created && created.dispatch({ effects: language.reconfigure(loaded) }),
      () => undefined, // plain text will do
    );
    return () => {
      putAway.delete(id);
      putAway.set(id, { state: created.state, scroll: created.scrollSnapshot() });
      for (const old of [...putAway.keys()].slice(0, -maxPutAway)) putAway.delete(old);
      created.destroy();
      view.current = undefined;
    };
  }, [id, path]);

  // Before any key can arrive, so that typing always counts from the version that onChange knows.
  useLayoutEffect(() => {
    if (held.current === text) return;
    const changes = diff(held.current, text, diffConfig).map(({ fromA, toA, fromB, toB }) => ({
      from: fromA,
      to: toA,
      insert: text.slice(fromB, toB),
    }));
    held.current = text;
    view.current?.dispatch({ changes, annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)] });
  }, [text]);

  useLayoutEffect(() => {
    const effects = options.reconfigure([EditorState.readOnly.of(readOnly), wrap ? EditorView.lineWrapping : []]);
    view.current?.dispatch({ effects });
  }, [readOnly, wrap]);

  useEffect(() => {
    // The comparison keeps its first original unless it is taken away in between.
    view.current?.dispatch({ effects: compared.reconfigure([]) });
    if (theirs !== undefined) view.current?.dispatch({ effects: compared.reconfigure(comparison(theirs)) });
  }, [theirs]);

  useEffect(() => {
    if (!aim || !view.current) return;
    goTo(view.current, aim);
    aimed();
  }, [aim]);

  return <div ref={frame} className="isolate min-h-0 flex-1 overflow-hidden" />;
}

function goTo(view: EditorView, { line, match, focus }: Aim): void {
  if (line !== undefined) {
    const { doc } = view.state;
    const { from, to } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    const at = (offset = 0) => Math.min(from + offset, to);
    view.dispatch({
      selection: { anchor: at(match?.start), head: at(match?.end) },
      effects: EditorView.scrollIntoView(at(match?.end), { y: "center", xMargin: 80 }),
    });
  }
  if (focus) view.focus();
}
