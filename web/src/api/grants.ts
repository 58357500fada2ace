// Unity Catalog's grants on a table, and on the catalog and schema that hold it.
import { get, send } from "./client";
import type { Answer } from "./schema";

const CATALOG = "/api/2.1/unity-catalog";

type Securable = [type: "catalog" | "schema" | "table", name: string];

type Effective = Answer<"/2.1/unity-catalog/effective-permissions/{type}/{name}">;

export interface Grant {
  principal: string;
  privilege: string;
  inheritedFrom?: string;
}

export async function getGrants(...[type, name]: Securable): Promise<Grant[]> {
  const found = await get<Effective>(`${CATALOG}/effective-permissions/${type}/${encodeURIComponent(name)}`);
  return found.privilege_assignments.flatMap(({ principal, privileges }) =>
    privileges.map((each) => ({ principal, privilege: each.privilege, inheritedFrom: each.inherited_from_name })),
  );
}

export function changeGrants(
  [type, name]: Securable,
  change: { principal: string; add?: string[]; remove?: string[] },
): Promise<unknown> {
  return send("PATCH", `${CATALOG}/permissions/${type}/${encodeURIComponent(name)}`, { changes: [change] });
}

// What is there already is left alone, as a table's owner seldom has the right to grant on its catalog.
async function grantIfLacking(securable: Securable, principal: string, privilege: string) {
  const holders = [principal, "users", "account users"];
  const isHeld = (await getGrants(...securable)).some(
    (grant) => holders.includes(grant.principal) && [privilege, "ALL_PRIVILEGES"].includes(grant.privilege),
  );
  if (!isHeld) await changeGrants(securable, { principal, add: [privilege] });
}

/** Without these two, no grant on the table is of any use. */
export async function grantWayTo(table: string, principal: string) {
  const [catalog = "", schema = ""] = table.split(".");
  await grantIfLacking(["schema", `${catalog}.${schema}`], principal, "USE_SCHEMA");
  await grantIfLacking(["catalog", catalog], principal, "USE_CATALOG");
}
