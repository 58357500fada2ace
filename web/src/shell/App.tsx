import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { get, hasStatus, isUnreachable, OWN, queryClient, refresh } from "../api/client";
import { Loaded, Notice } from "../ui/feedback";
import { Pages } from "./Pages";
import { usePreferences } from "./preferences";
import { type Session, SessionContext } from "./session";
import { Sidebar } from "./Sidebar";
import { SignIn } from "./SignIn";
import { t } from "./words";

function identityOf(session?: Session | null): string {
  return JSON.stringify([session?.user_name, session?.read_only]);
}

// Another tab can sign in as somebody else. Nothing that was read for one user is shown to the next.
async function readSession(): Promise<Session | null> {
  const session = await get<Session>(`${OWN}/session`).catch((error: unknown) => {
    if (hasStatus(error, 401)) return null;
    throw error;
  });
  if (identityOf(session) !== identityOf(queryClient.getQueryData<Session | null>(["session"])))
    queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "session" });
  return session;
}

// Asking who we are doubles as the check that the server is still there.
function useWatchedSession() {
  const session = useQuery({
    queryKey: ["session"],
    queryFn: readSession,
    refetchInterval: ({ state }) => (state.error ? 1000 : state.data === null ? false : 3000),
    refetchOnWindowFocus: ({ state }) => state.data !== null,
  });
  const isAway = isUnreachable(session.error);
  const wasAway = useRef(false);
  useEffect(() => {
    if (wasAway.current && session.isSuccess) void refresh();
    wasAway.current = isAway || (wasAway.current && !session.isSuccess);
  }, [isAway, session.isSuccess]);
  return { session, isAway };
}

export function App() {
  usePreferences();
  const { session, isAway } = useWatchedSession();
  return (
    <Loaded query={session}>
      {(user) =>
        user === null ? (
          <SignIn />
        ) : (
          <SessionContext key={identityOf(user)} value={user}>
            <div className="shell">
              <a className="skip button" href="#content">
                {t.skip}
              </a>
              <Sidebar />
              <main id="content" tabIndex={-1}>
                <div className="away" role="status">
                  {isAway && <Notice tone="warn">{t.away}</Notice>}
                </div>
                <Pages isAway={isAway} />
              </main>
            </div>
          </SessionContext>
        )
      }
    </Loaded>
  );
}
