import { useState } from "react";
import { parseJson } from "../api/json";
import { Button } from "./Button";
import { defineWords } from "./words";

const t = defineWords({
  unsaved: ["Unsaved changes", "未保存の変更があります"],
  discard: ["Discard", "破棄"],
  sure: ["Discard your unsaved changes?", "未保存の変更を破棄しますか？"],
  overwrite: [
    "This was changed elsewhere since you began editing. Replace that version with yours?",
    "編集を始めた後に、別の場所で変更されています。あなたの内容で置き換えますか？",
  ],
});

// Drafts that the browser's storage had no room for. They last as long as the tab, which then asks before closing.
const unstored = new Map<string, string>();
addEventListener("beforeunload", (event) => {
  if (unstored.size > 0) event.preventDefault();
});

function store(key: string, text?: string) {
  unstored.delete(key);
  localStorage.removeItem(key);
  if (text === undefined) return;
  try {
    localStorage.setItem(key, text);
  } catch {
    unstored.set(key, text);
  }
}

interface Edit<Value> {
  value: Value;
  base: string; // What was saved when editing began.
}

function load<Value>(key: string) {
  return parseJson(unstored.get(key) ?? localStorage.getItem(key) ?? "null") as Edit<Value> | null;
}

/** Edits of a saved value, kept in the browser until they are saved or discarded. `name` must not change. */
export function useDraft<Value>(name: string, saved: Value) {
  const key = `draft:${name}`;
  const [edit, setEdit] = useState(() => load<Value>(key));
  const savedText = JSON.stringify(saved);
  const keep = (next: Edit<Value> | null) => {
    store(key, next ? JSON.stringify(next) : undefined);
    setEdit(next);
  };
  return {
    value: edit?.value ?? saved,
    isDirty: edit !== null,
    set: (value: Value) => keep(JSON.stringify(value) === savedText ? null : { value, base: edit?.base ?? savedText }),
    discard: () => keep(null),
    /** Asks first if somebody else has saved meanwhile. */
    mayReplace: (current: Value) => JSON.stringify(current) === (edit?.base ?? savedText) || confirm(t.overwrite),
    /** `sent` was saved and now reads as `current`. What was typed since stays a draft. */
    markSaved: (sent: Value, current: Value) => {
      const latest = load<Value>(key);
      const isNewer = latest && JSON.stringify(latest.value) !== JSON.stringify(sent);
      keep(isNewer ? { value: latest.value, base: JSON.stringify(current) } : null);
    },
  };
}

export function UnsavedMark({ draft }: { draft: { isDirty: boolean; discard: () => void } }) {
  const discard = () => {
    if (confirm(t.sure)) draft.discard();
  };
  return (
    draft.isDirty && (
      <span className="unsaved">
        {t.unsaved}
        <Button look="quiet" onClick={discard}>
          {t.discard}
        </Button>
      </span>
    )
  );
}
