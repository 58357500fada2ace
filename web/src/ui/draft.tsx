import { useEffect, useEffectEvent, useState } from "react";
import { refresh } from "../api/client";
import { parseJson } from "../api/json";
import { useSession } from "../shell/session";
import { Button } from "./Button";
import { type Conflict, ConflictDialog } from "./ConflictDialog";
import { draftsElsewhere, type Edit, readDraft, THIS_TAB, writeDraft } from "./draftStore";
import { drafts as t } from "./words";

interface Options<Value> {
  /** The user may not edit it, so they see what is saved. */
  isLocked?: boolean;
  /** A version as text, to be shown beside another. */
  describe?: (value: Value) => string;
}

function asJson(value: unknown): string {
  return JSON.stringify(value, null, 2);
}

function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** A tab opens on a draft that another tab left, and takes it over with its first edit. */
function useEdits<Value>(user: string, name: string) {
  const [own, setOwn] = useState(() => readDraft<Value>(user, name, THIS_TAB));
  const [others, setOthers] = useState(() => draftsElsewhere<Value>(user, name));
  const [followed, setFollowed] = useState(own ? undefined : [...others.keys()][0]);
  const [declined, setDeclined] = useState<string[]>([]);
  const onStorage = useEffectEvent(() => {
    // Another tab took this draft for one that was left behind. It is still on screen here.
    if (own && !readDraft(user, name, THIS_TAB)) writeDraft([user, name, THIS_TAB], own);
    const found = draftsElsewhere<Value>(user, name);
    if ([...others.keys()].some((tab) => !found.has(tab))) void refresh(); // It may have been saved.
    setOthers(found);
  });
  useEffect(() => {
    const listener = () => onStorage();
    addEventListener("storage", listener);
    return () => removeEventListener("storage", listener);
  }, []);
  const drop = (tab: string) => {
    writeDraft([user, name, tab], null);
    setOthers(draftsElsewhere(user, name));
  };
  return {
    edit: own ?? (followed === undefined ? undefined : others.get(followed)),
    rivals: [...others].filter(([tab]) => !declined.includes(tab)),
    latest: () => readDraft<Value>(user, name, THIS_TAB),
    keep: (next: Edit<Value> | null) => {
      writeDraft([user, name, THIS_TAB], next);
      if (followed !== undefined) drop(followed);
      setFollowed(undefined);
      setOwn(next);
    },
    decline: (tab: string) => {
      drop(tab);
      setDeclined([...declined, tab]);
    },
  };
}

/** The user's edits of a saved value, kept in the browser until they are saved or discarded. `name` must not change. */
export function useDraft<Value>(name: string, saved: Value, { isLocked, describe = asJson }: Options<Value> = {}) {
  const { user_name, read_only } = useSession();
  const { edit: found, rivals, latest, keep, decline } = useEdits<Value>(user_name, name);
  const isEditable = !read_only && !isLocked;
  const savedText = JSON.stringify(saved);
  const isRedundant = isEditable && found !== undefined && JSON.stringify(found.value) === savedText;
  const edit = isEditable && !isRedundant ? found : undefined;
  const value = edit?.value ?? saved;
  const base = edit?.base ?? savedText;
  const [isComparing, setComparing] = useState(false);
  // A newer version than `saved`, which a save has met.
  const [met, setMet] = useState<{ instead: string; value: Value }>();
  const newest = met?.instead === savedText ? met.value : saved;

  const discard = () => {
    if (isEditable) keep(null);
  };
  const forget = useEffectEvent(discard);
  useEffect(() => {
    if (isRedundant) forget();
  }, [isRedundant]);

  const findConflict = (): Conflict | undefined => {
    if (!edit) return undefined;
    const versions = (theirs: Value) => ({ mine: describe(value), theirs: describe(theirs) });
    if (JSON.stringify(newest) !== base) {
      const keepMine = () => keep({ value, base: JSON.stringify(newest) });
      return { kind: "saved", ...versions(newest), keepMine, takeTheirs: discard };
    }
    const rival = rivals.find(([, other]) => !isSame(other.value, value) && !isSame(other.value, saved));
    if (!rival) return undefined;
    const [tab, theirs] = rival;
    const takeTheirs = () => {
      keep(theirs);
      decline(tab);
    };
    return { kind: "tab", ...versions(theirs.value), keepMine: () => decline(tab), takeTheirs };
  };
  const conflict = findConflict();
  if (isComparing && !conflict) setComparing(false);

  return {
    value,
    isDirty: edit !== undefined,
    conflict,
    isComparing,
    setComparing,
    set: (next: Value) => {
      if (isEditable) keep(JSON.stringify(next) === savedText ? null : { value: next, base });
    },
    discard,
    /** False if somebody else has saved meanwhile. `UnsavedMark` then shows both versions. */
    mayReplace: (current: Value) => {
      if (JSON.stringify(current) === base || isSame(current, value)) return true;
      setMet({ instead: savedText, value: current });
      setComparing(true);
      void refresh();
      return false;
    },
    /** `sent` was saved and now reads as `current`. What was typed since stays a draft, under the name that it has now. */
    markSaved: (sent: Value, current: Value, newName = name) => {
      const typed = latest();
      setMet(undefined);
      const rest = typed && !isSame(typed.value, sent) ? { value: typed.value, base: JSON.stringify(current) } : null;
      keep(newName === name ? rest : null);
      if (newName !== name) writeDraft([user_name, newName, THIS_TAB], rest);
    },
    /** The user has changed what is saved by another way, such as renaming it. The draft follows. */
    amend: (change: (value: Value) => Value) => {
      if (edit) keep({ value: change(value), base: JSON.stringify(change(parseJson(base) as Value)) });
    },
  };
}

type Marked = Pick<ReturnType<typeof useDraft>, "isDirty" | "discard" | "conflict" | "isComparing" | "setComparing">;

export function UnsavedMark({ draft }: { draft: Marked }) {
  const { conflict } = draft;
  const discard = () => {
    if (confirm(t.sure)) draft.discard();
  };
  if (!draft.isDirty) return null;
  return (
    <>
      <span className="unsaved">
        {t.unsaved}
        <Button look="quiet" onClick={discard}>
          {t.discard}
        </Button>
      </span>
      {conflict && (
        <span className="unsaved" role="status">
          {conflict.kind === "saved" ? t.changedElsewhere : t.editedInTab}
          <Button look="quiet" onClick={() => draft.setComparing(true)}>
            {t.compare}
          </Button>
        </span>
      )}
      {conflict && draft.isComparing && (
        <ConflictDialog conflict={conflict} onClose={() => draft.setComparing(false)} />
      )}
    </>
  );
}
