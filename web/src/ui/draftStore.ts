// Where drafts are kept. Each has one owner and one tab, so no tab ever writes over what another has typed.
import { parseJson } from "../api/json";

const PREFIX = "draft:";

/** This page, until it is loaded again. */
export const THIS_TAB = crypto.getRandomValues(new Uint32Array(2)).join("-");

export interface Edit<Value> {
  value: Value;
  base: string; // What was saved when editing began.
}

type Place = [user: string, name: string, tab: string];

// Drafts that the browser's storage had no room for. They last as long as the tab, which then asks before closing.
const unstored = new Map<string, string>();
addEventListener("beforeunload", (event) => {
  if (unstored.size > 0) event.preventDefault();
});

function keyOf(place: Place): string {
  return PREFIX + JSON.stringify(place);
}

function places(): Place[] {
  return [...new Set([...Object.keys(localStorage), ...unstored.keys()])]
    .filter((key) => key.startsWith(`${PREFIX}[`))
    .map((key) => JSON.parse(key.slice(PREFIX.length)) as Place);
}

export function readDraft<Value>(...place: Place): Edit<Value> | null {
  const key = keyOf(place);
  return parseJson(unstored.get(key) ?? localStorage.getItem(key) ?? "null") as Edit<Value> | null;
}

export function writeDraft(place: Place, edit: Edit<unknown> | null) {
  const key = keyOf(place);
  unstored.delete(key);
  if (edit === null) {
    localStorage.removeItem(key);
    return;
  }
  const text = JSON.stringify(edit);
  try {
    localStorage.setItem(key, text);
    if (place[2] === THIS_TAB) sessionStorage.setItem(place[1], THIS_TAB);
  } catch {
    unstored.set(key, text);
  }
}

/** By tab, whether that is still open or not. The one that this tab wrote before it was reloaded comes first. */
export function draftsElsewhere<Value>(user: string, name: string): Map<string, Edit<Value>> {
  const former = sessionStorage.getItem(name);
  return new Map(
    places()
      .filter((place) => place[0] === user && place[1] === name && place[2] !== THIS_TAB)
      .sort((one, other) => Number(other[2] === former) - Number(one[2] === former))
      .flatMap((place) => {
        const edit = readDraft<Value>(...place);
        return edit ? [[place[2], edit] as const] : [];
      }),
  );
}

/** Gives each draft the name that `rename` has for it, if it has one. */
export function renameDrafts(rename: (name: string) => string | undefined) {
  for (const [user, name, tab] of places()) {
    const next = rename(name);
    if (next === undefined) continue;
    const edit = readDraft(user, name, tab);
    writeDraft([user, name, tab], null);
    writeDraft([user, next, tab], edit);
  }
}
