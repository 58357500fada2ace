import { get, hasStatus, OWN, post } from "./client";

const WORKSPACE = "/api/2.0/workspace";

export interface WorkspaceObject {
  path: string;
  object_type: "NOTEBOOK" | "FILE" | "DIRECTORY";
  language?: string;
}

export interface Cell {
  title: string;
  text: string;
}

export interface Notebook {
  language: string;
  format: "SOURCE" | "JUPYTER";
  cells: Cell[];
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}

export async function listFolder(path: string): Promise<WorkspaceObject[]> {
  try {
    return (await get<{ objects?: WorkspaceObject[] }>(`${WORKSPACE}/list`, { path })).objects ?? [];
  } catch (error) {
    if (hasStatus(error, 404)) return []; // It is made with its first notebook.
    throw error;
  }
}

export function readNotebook(path: string): Promise<Notebook> {
  return get(`${OWN}/notebooks`, { path });
}

/** Gives the notebook as it now reads. */
export function writeNotebook(path: string, language: string, cells: Cell[], overwrite: boolean): Promise<Notebook> {
  return post(`${OWN}/notebooks`, { path, language, cells, overwrite });
}

export function findWidgets(language: string, cells: Cell[]) {
  return post<{ widgets: { name: string; has_default: boolean }[] }>(`${OWN}/notebooks/widgets`, { language, cells });
}
