// A session runs a notebook's cells one at a time, and keeps their variables.
import { get, OWN, post } from "./client";
import type { Answer, Posted } from "./schema";

const SESSIONS = `${OWN}/notebooks/sessions`;

export type CellProgress = Answer<"/notebooks/sessions/{id}/cell">;

const open = new Set<string>();

export async function startSession(path: string): Promise<string> {
  const { session_id } = await post<Answer<"/notebooks/sessions", "post">>(SESSIONS, { path });
  open.add(session_id);
  return session_id;
}

/** The request outlives the page. If it fails, the server ends the session once that is idle. */
export async function endSession(id: string) {
  if (!open.delete(id)) return;
  const headers = { "Content-Type": "application/json" };
  await fetch(`${SESSIONS}/${id}`, { method: "DELETE", headers, keepalive: true }).catch(() => undefined);
}

/** For before signing out, after which they could not be ended. */
export async function endSessions() {
  await Promise.all([...open].map(endSession));
}

export function startCell(id: string, cell: Posted<"/notebooks/sessions/{id}/cell">): Promise<unknown> {
  return post(`${SESSIONS}/${id}/cell`, cell);
}

/** Answers when the cell ends, or soon enough for its output to look live. */
export function watchCell(id: string): Promise<CellProgress> {
  return get(`${SESSIONS}/${id}/cell`, { wait_ms: 400 });
}
