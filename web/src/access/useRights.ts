// What to offer the user. The server checks every request whatever is offered.
import { useQuery } from "@tanstack/react-query";
import { hasStatus } from "../api/client";
import { getEntries, levelsOf } from "../api/permissions";
import { getTeam, identitiesOf } from "../api/team";
import { folderOf, getStatus } from "../api/workspace";
import { useSession } from "../shell/session";

export interface Rights {
  mayRun: boolean;
  mayEdit: boolean;
  mayManage: boolean;
}

type Type = "directories" | "queries";

// Both types have four levels: to view, to run, to edit and to manage.
const VIEW = 0;
const MANAGE = 3;

function rightsAt(rank: number): Rights {
  return { mayRun: rank >= 1, mayEdit: rank >= 2, mayManage: rank >= MANAGE };
}

async function rankOn(user: string, type: Type, id: string): Promise<number> {
  const [entries, team] = await Promise.all([getEntries(type, id), getTeam()]);
  const ids = identitiesOf(team, team.find(({ name }) => name === user)?.id ?? "");
  const names = team.filter((each) => ids.has(each.id)).map(({ name }) => name);
  const held = entries.filter(({ name }) => names.includes(name));
  return Math.max(VIEW, ...held.map(({ level }) => levelsOf[type].indexOf(level)));
}

// A folder that is yet to be made has the permissions of the one above it.
async function rankInFolder(user: string, path: string): Promise<number> {
  try {
    return await rankOn(user, "directories", String((await getStatus(path)).object_id));
  } catch (error) {
    if (hasStatus(error, 404) && folderOf(path) !== "") return rankInFolder(user, folderOf(path));
    throw error;
  }
}

function useRights(key: unknown[], findRank: (user: string) => Promise<number>) {
  const { user_name, read_only, is_admin } = useSession();
  const known = read_only ? rightsAt(VIEW) : is_admin ? rightsAt(MANAGE) : undefined;
  const rankOrView = () =>
    findRank(user_name).catch((error: unknown) => {
      if (hasStatus(error, 403, 404)) return VIEW;
      throw error;
    });
  return useQuery({
    queryKey: ["rights", ...key],
    queryFn: async () => known ?? rightsAt(await rankOrView()),
    initialData: known,
  });
}

export function useFolderRights(path: string) {
  return useRights(["folder", path], (user) => rankInFolder(user, path));
}

/** Without an id, the query is a new one of the user's own. */
export function useQueryRights(id?: string) {
  return useRights(["query", id], async (user) => (id === undefined ? MANAGE : rankOn(user, "queries", id)));
}
