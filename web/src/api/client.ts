import { QueryClient } from "@tanstack/react-query";
import { parseJson } from "./json";
import type { Refusal, Schemas } from "./schema";

export const OWN = "/api/rowcall/1";
export const JOBS = "/api/2.2/jobs";

export type Problem = Schemas["Problem"];

/** The server's refusal, or status 0 if it could not be reached. */
export class ApiError extends Error {
  readonly status: number;
  readonly problems: Problem[];

  constructor(status: number, message: string, problems: Problem[] = []) {
    super(message);
    this.status = status;
    this.problems = problems;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof ApiError && statuses.includes(error.status);
}

export function isUnreachable(error: unknown): boolean {
  return hasStatus(error, 0, 502, 503, 504);
}

type Scalar = string | number | boolean;

/** With a query string, which leaves out what is empty. */
export function address(path: string, query: Record<string, Scalar | Scalar[] | undefined> = {}): string {
  const search = new URLSearchParams();
  for (const [name, given] of Object.entries(query)) {
    for (const value of [given ?? []].flat()) if (value !== "") search.append(name, String(value));
  }
  return search.size > 0 ? `${path}?${search.toString()}` : path;
}

export async function request(method: string, url: string, body?: unknown, token?: string): Promise<Response> {
  const headers = new Headers({ "Content-Type": "application/json" });
  if (token !== undefined) headers.set("Authorization", `Bearer ${token}`);
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) }).catch((error: unknown) => {
    throw new ApiError(0, String(error));
  });
  if (response.ok) return response;
  const refusal = (await response.json().catch(() => ({}))) as Partial<Refusal>;
  throw new ApiError(response.status, refusal.message ?? response.statusText, refusal.problems);
}

export async function send<Answer>(method: string, url: string, body?: unknown): Promise<Answer> {
  return parseJson(await (await request(method, url, body)).text()) as Answer;
}

export function get<Answer>(...where: Parameters<typeof address>): Promise<Answer> {
  return send("GET", address(...where));
}

export function post<Answer>(path: string, body: unknown = {}): Promise<Answer> {
  return send("POST", path, body);
}

export async function getAll<Item>(path: string, list: string): Promise<Item[]> {
  const items: Item[] = [];
  let token: string | undefined;
  do {
    const page: { next_page_token?: string } & Record<string, Item[]> = await get(path, {
      limit: 100,
      page_token: token,
    });
    items.push(...(page[list] ?? []));
    token = page.next_page_token;
  } while (token !== undefined);
  return items;
}

// Nothing is retried here: the shell reads everything again once the server is back. The browser's own idea of
// being offline says nothing of a server on this machine.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: "always", gcTime: 30_000, structuralSharing: false },
    mutations: { networkMode: "always" },
  },
});

export function refresh(...key: unknown[]): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: key });
}
