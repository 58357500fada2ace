// Who may do what with a job, a workspace folder or a saved query.
import { get, send } from "./client";
import type { Schemas } from "./schema";
import type { Kind } from "./team";

export type ObjectType = "jobs" | "directories" | "queries";

/** From the lowest. */
export const levelsOf = {
  jobs: ["CAN_VIEW", "CAN_MANAGE_RUN", "CAN_MANAGE", "IS_OWNER"],
  directories: ["CAN_READ", "CAN_RUN", "CAN_EDIT", "CAN_MANAGE"],
  queries: ["CAN_VIEW", "CAN_RUN", "CAN_EDIT", "CAN_MANAGE"],
};

const nameFields = { Users: "user_name", Groups: "group_name", ServicePrincipals: "service_principal_name" } as const;

export interface Entry {
  kind: Kind;
  name: string;
  level: string;
  isInherited?: boolean;
}

function route(type: ObjectType, id: string): string {
  return `/api/2.0/permissions/${type}/${encodeURIComponent(id)}`;
}

export async function getEntries(type: ObjectType, id: string): Promise<Entry[]> {
  const { access_control_list } = await get<Schemas["Permissions"]>(route(type, id));
  return access_control_list.flatMap((listed) => {
    const kind = listed.group_name ? "Groups" : listed.service_principal_name ? "ServicePrincipals" : "Users";
    const name = listed[nameFields[kind]] ?? "";
    return listed.all_permissions.map((each): Entry => ({
      kind,
      name,
      level: each.permission_level,
      isInherited: each.inherited,
    }));
  });
}

function write(method: "PUT" | "PATCH", type: ObjectType, id: string, entries: Entry[]): Promise<unknown> {
  return send(method, route(type, id), {
    access_control_list: entries.map(({ kind, name, level }) => ({
      [nameFields[kind]]: name,
      permission_level: level,
    })),
  });
}

export function setEntry(type: ObjectType, id: string, entry: Entry): Promise<unknown> {
  return write("PATCH", type, id, [entry]);
}

// Only replacing the list takes an entry away. It is read afresh, to keep what others have changed meanwhile.
export async function removeEntry(type: ObjectType, id: string, name: string): Promise<unknown> {
  const kept = (await getEntries(type, id)).filter((entry) => !entry.isInherited && entry.name !== name);
  return write("PUT", type, id, kept);
}
