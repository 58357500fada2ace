import { refresh } from "../api/client";
import { fullPath, moveObject, type WorkspaceObject } from "../api/workspace";
import { renameDrafts } from "../ui/draftStore";
import { t } from "./words";

export function draftName(path: string): string {
  return `notebook${path}`;
}

/** Moves a notebook or a folder, with the unsaved edits that this browser has of it. Gives the new path. */
export async function moveWithDrafts({ path, object_type }: WorkspaceObject, name: string, folder: string) {
  if (name.includes("/")) throw new Error(t.slashInName);
  const to = fullPath(`${folder}/${name}`);
  if (to === path) return to;
  await moveObject(path, to);
  const old = draftName(path);
  const isMoved = (each: string) => (object_type === "DIRECTORY" ? each.startsWith(`${old}/`) : each === old);
  renameDrafts((each) => (isMoved(each) ? draftName(to) + each.slice(old.length) : undefined));
  void refresh("workspace");
  return to;
}
