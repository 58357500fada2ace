import { createContext, use } from "react";
import type { Answer } from "../api/schema";

export type Session = Answer<"/session">;

export const SessionContext = createContext<Session>({ user_name: "", read_only: true, is_admin: false });

export function useSession(): Session {
  return use(SessionContext);
}

export function useOwnFolder(): string {
  return `/Workspace/Users/${useSession().user_name}`;
}
