import { acceptCompletion, autocompletion, closeCompletion, completionKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, Compartment, EditorState, type Extension, Prec, type Text, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder as showPlaceholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { use, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { IsLocked } from "../ui/Locked";
import "./code.css";

/** Text to be run, and where in the editor it begins. Both count from 1. */
export interface Excerpt {
  text: string;
  line: number;
  column: number;
  isSelection: boolean;
}

export function whole(text: string): Excerpt {
  return { text, line: 1, column: 1, isSelection: false };
}

/** Without a column, it is in the whole line. */
export interface Fault {
  message: string;
  line: number | null;
  column?: number | null;
}

interface Props {
  label: string;
  value: string;
  onChange?: (text: string) => void; // Without it, the text is read-only.
  /** Ctrl+Enter, with the selection if there is one. */
  onRun?: (code: Excerpt) => void;
  /** Shift+Enter. */
  onStep?: (code: Excerpt) => void;
  /** Must keep its identity between drawings. */
  language: Extension;
  /** It looks and acts like a text input. */
  inline?: boolean;
  placeholder?: string;
  problem?: Fault;
}

const nonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "";
const settings = new Compartment();
const undoing = new Compartment();
const fromOutside = Annotation.define<boolean>();

// Typing over coloured text makes Chromium add an inline style, which the content security policy refuses.
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput: ({ inputType, data }, editor) => {
    const { state } = editor;
    if (inputType !== "insertText" || data === null || state.selection.main.empty || state.readOnly) return false;
    editor.dispatch(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

// The server counts characters, and the editor UTF-16 units.
function wordAt(text: Text, lineNumber: number, column: number) {
  const line = text.line(Math.min(lineNumber, text.lines));
  const start = Array.from(line.text)
    .slice(0, column - 1)
    .join("").length;
  const length = /^[\p{L}\p{N}_.:`]+|^./u.exec(line.text.slice(start))?.[0].length ?? 0;
  return { from: line.from + start, to: line.from + start + length };
}

function lineAt(text: Text, lineNumber: number) {
  const line = text.line(Math.min(lineNumber, text.lines));
  return { from: line.to - line.text.trimStart().length, to: line.to };
}

function excerptOf({ doc, selection: { main } }: EditorState): Excerpt {
  const text = doc.sliceString(main.from, main.to);
  if (text.trim() === "" || text.length === doc.length) return whole(doc.toString());
  const line = doc.lineAt(main.from);
  const column = Array.from(doc.sliceString(line.from, main.from)).length + 1;
  return { text, line: line.number, column, isSelection: true };
}

// Undo takes back only what was typed here, so it can never bring in the text of something else.
function showText(editor: EditorView, text: string) {
  const old = editor.state.doc.toString();
  if (old === text) return;
  const annotations = [fromOutside.of(true), Transaction.addToHistory.of(false)];
  if (old.trimEnd() === text) {
    editor.dispatch({ changes: { from: text.length, to: old.length }, annotations }); // As saving a cell does.
    return;
  }
  editor.dispatch({
    changes: { from: 0, to: old.length, insert: text },
    annotations,
    effects: undoing.reconfigure([]),
  });
  editor.dispatch({ effects: undoing.reconfigure(history()) });
}

// Enter is for a new line. Tab accepts a completion, and where there is none moves on to the next control.
const completion = [
  autocompletion({ icons: false, defaultKeymap: false, interactionDelay: 0 }),
  Prec.highest(
    keymap.of([...completionKeymap.filter(({ key }) => key !== "Enter"), { key: "Tab", run: acceptCompletion }]),
  ),
];

// A field of one line has no other use for Enter.
const oneLine = keymap.of([
  { key: "Enter", run: acceptCompletion },
  { key: "Enter", run: () => true },
]);

export function CodeEditor({ label, value, onChange, onRun, onStep, language, inline, placeholder, problem }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent((text: string) => onChange?.(text));
  const run = useEffectEvent((editor: EditorView, isStep: boolean) => {
    const handler = isStep ? onStep : onRun;
    closeCompletion(editor);
    handler?.(isStep ? whole(editor.state.doc.toString()) : excerptOf(editor.state));
    return handler !== undefined;
  });
  const isReadOnly = use(IsLocked) || onChange === undefined;

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: host.current ?? undefined,
      extensions: [
        EditorView.cspNonce.of(nonce),
        typeOverSelection,
        EditorView.lineWrapping,
        undoing.of(history()),
        bracketMatching(),
        indentUnit.of("    "),
        syntaxHighlighting(classHighlighter),
        completion,
        keymap.of([
          { key: "Mod-Enter", run: (editor) => run(editor, false) },
          { key: "Shift-Enter", run: (editor) => run(editor, true) },
        ]),
        settings.of([]),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorView.updateListener.of((update) => {
          if (update.docChanged && !update.transactions.some((each) => each.annotation(fromOutside)))
            changed(update.state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => {
    view.current?.dispatch({
      effects: settings.reconfigure([
        language,
        inline ? oneLine : lineNumbers(),
        placeholder ? showPlaceholder(placeholder) : [],
        EditorState.readOnly.of(isReadOnly),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      ]),
    });
  }, [language, inline, placeholder, isReadOnly, label]);

  useLayoutEffect(() => {
    if (view.current) showText(view.current, value);
  }, [value]);

  const { line, column, message = "" } = problem ?? {};
  useEffect(() => {
    const editor = view.current;
    if (!editor || !line) return;
    const range = column ? wordAt(editor.state.doc, line, column) : lineAt(editor.state.doc, line);
    editor.dispatch(setDiagnostics(editor.state, [{ ...range, severity: "error", message }]), {
      effects: EditorView.scrollIntoView(range.from, { yMargin: 100 }),
    });
    return () => editor.dispatch(setDiagnostics(editor.state, []));
  }, [line, column, message]);

  return <div ref={host} className={inline ? "code inline" : "code"} />;
}
