import { autocompletion, closeCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, Compartment, EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder as showPlaceholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { use, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { Problem } from "../api/client";
import { IsLocked } from "../ui/Locked";
import "./code.css";

interface Props {
  label: string;
  value: string;
  onChange?: (text: string) => void; // Without it, the text is read-only.
  onRun?: () => void;
  /** Must keep its identity between drawings. */
  language: Extension;
  /** It looks and acts like a text input. */
  inline?: boolean;
  placeholder?: string;
  problem?: Problem;
}

const nonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "";
const settings = new Compartment();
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

// Tab is left alone, so that it moves on to the next control.
export function CodeEditor({ label, value, onChange, onRun, language, inline, placeholder, problem }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent((text: string) => onChange?.(text));
  const run = useEffectEvent((editor: EditorView) => {
    closeCompletion(editor);
    onRun?.();
    return onRun !== undefined;
  });
  const isReadOnly = use(IsLocked) || onChange === undefined;

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: host.current ?? undefined,
      extensions: [
        EditorView.cspNonce.of(nonce),
        typeOverSelection,
        EditorView.lineWrapping,
        history(),
        bracketMatching(),
        indentUnit.of("    "),
        syntaxHighlighting(classHighlighter),
        autocompletion({ icons: false }),
        keymap.of([{ key: "Mod-Enter", run: (editor) => run(editor) }]),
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
        inline ? keymap.of([{ key: "Enter", run: () => true }]) : lineNumbers(),
        placeholder ? showPlaceholder(placeholder) : [],
        EditorState.readOnly.of(isReadOnly),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      ]),
    });
  }, [language, inline, placeholder, isReadOnly, label]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === value) return;
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: value },
      annotations: fromOutside.of(true),
    });
  }, [value]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !problem?.line) return;
    const word = wordAt(editor.state.doc, problem.line, problem.column ?? 1);
    editor.dispatch(setDiagnostics(editor.state, [{ ...word, severity: "error", message: problem.message }]), {
      effects: EditorView.scrollIntoView(word.from),
    });
    return () => editor.dispatch(setDiagnostics(editor.state, []));
  }, [problem]);

  return <div ref={host} className={inline ? "code inline" : "code"} />;
}
