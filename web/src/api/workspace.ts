import { get, hasStatus, OWN, post } from "./client";
import type { Answer, Schemas } from "./schema";

const WORKSPACE = "/api/2.0/workspace";

export type WorkspaceObject = Schemas["WorkspaceObject"];
export type Cell = Schemas["Cell"];
export type Notebook = Answer<"/notebooks">;

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}

export async function listFolder(path: string): Promise<WorkspaceObject[]> {
  try {
    return (await get<Answer<"/2.0/workspace/list">>(`${WORKSPACE}/list`, { path })).objects ?? [];
  } catch (error) {
    if (hasStatus(error, 404)) return []; // It is made with its first notebook.
    throw error;
  }
}

export function getStatus(path: string): Promise<WorkspaceObject> {
  return get(`${WORKSPACE}/get-status`, { path });
}

export function readNotebook(path: string): Promise<Notebook> {
  return get(`${OWN}/notebooks`, { path });
}

/** Gives the notebook as it now reads. */
export function writeNotebook(path: string, language: string, cells: Cell[], overwrite: boolean): Promise<Notebook> {
  return post(`${OWN}/notebooks`, { path, language, cells, overwrite });
}

export function findWidgets(language: string, cells: Cell[]) {
  return post<Answer<"/notebooks/widgets", "post">>(`${OWN}/notebooks/widgets`, { language, cells });
}
