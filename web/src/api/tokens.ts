// An administrator has other routes, which reach everyone's tokens.
import { get, OWN, post, send } from "./client";
import type { Answer, Posted, Schemas } from "./schema";

const MINE = "/api/2.0/token";
const MANAGED = "/api/2.0/token-management/tokens";

export type Token = Schemas["TokenInfo"];
type Wanted = Posted<"/2.0/token/create">;
type Made = Answer<"/tokens", "post">;

export async function listTokens(isAdmin: boolean): Promise<Token[]> {
  return (await get<Answer<"/2.0/token/list">>(isAdmin ? MANAGED : `${MINE}/list`)).token_infos;
}

export function createOwnToken(wanted: Wanted) {
  return post<Made>(`${MINE}/create`, wanted);
}

export function createTokenFor(user_name: string, wanted: Wanted, read_only: boolean) {
  return post<Made>(`${OWN}/tokens`, { ...wanted, user_name, read_only });
}

export function revokeToken(isAdmin: boolean, token_id: string): Promise<unknown> {
  return isAdmin ? send("DELETE", `${MANAGED}/${encodeURIComponent(token_id)}`) : post(`${MINE}/delete`, { token_id });
}
