import { get, hasStatus, OWN, post } from "./client";
import type { Answer, Schemas } from "./schema";

const WORKSPACE = "/api/2.0/workspace";

export type WorkspaceObject = Schemas["WorkspaceObject"];
export type Cell = Schemas["Cell"];
export type Notebook = Answer<"/notebooks">;

export const ROOT = "/Workspace";

/** The one spelling of a path, which the server also takes without the root. */
export function fullPath(path: string): string {
  const names = path.split("/").filter(Boolean);
  return [ROOT, ...(names[0] === "Workspace" ? names.slice(1) : names)].join("/");
}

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

/** Replaces the given version and no other, or without one makes a new notebook. Gives it as it now reads. */
export function writeNotebook(path: string, language: string, cells: Cell[], version?: string): Promise<Notebook> {
  return post(`${OWN}/notebooks`, { path, language, cells, overwrite: version !== undefined, version });
}

/** Gives the run's id. The server refuses if another version is saved by now. */
export async function runNotebook(path: string, version: string, parameters: Record<string, string>): Promise<number> {
  return (await post<Answer<"/notebooks/run", "post">>(`${OWN}/notebooks/run`, { path, version, parameters })).run_id;
}

export function deleteObject(path: string): Promise<unknown> {
  return post(`${WORKSPACE}/delete`, { path });
}

export function moveObject(path: string, to: string): Promise<unknown> {
  return post(`${OWN}/workspace/move`, { path, to });
}

export function findWidgets(language: string, cells: Cell[]) {
  return post<Answer<"/notebooks/widgets", "post">>(`${OWN}/notebooks/widgets`, { language, cells });
}
