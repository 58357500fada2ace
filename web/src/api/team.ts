// Users, groups and service principals, which the server gives in SCIM's shapes.
import { useQuery } from "@tanstack/react-query";
import { get, post, send } from "./client";
import type { Answer, Schemas } from "./schema";

const SCIM = "/api/2.0/preview/scim/v2";

export const HOME_OWNER = "1";
export const ADMINS = "2";
export const EVERYONE = "3";

export type Kind = "Users" | "Groups" | "ServicePrincipals";

export interface Principal {
  kind: Kind;
  id: string;
  /** As grants and permissions name it. A service principal's is its application id. */
  name: string;
  /** As people know it. */
  label: string;
  isActive: boolean;
  members: string[];
}

async function list(kind: Kind): Promise<Principal[]> {
  const found: Schemas["Principal"][] = [];
  for (;;) {
    const page = await get<Answer<"/2.0/preview/scim/v2/Users">>(`${SCIM}/${kind}`, { startIndex: found.length + 1 });
    found.push(...page.Resources);
    if (page.Resources.length === 0 || found.length >= page.totalResults) break;
  }
  return found
    .map(({ id, userName, applicationId, displayName, active, members = [] }) => {
      const name = userName ?? applicationId ?? displayName;
      const label = userName ?? (displayName || name);
      return { kind, id, name, label, isActive: active !== false, members: members.map(({ value }) => value) };
    })
    .sort((one, other) => one.label.localeCompare(other.label));
}

export async function getTeam(): Promise<Principal[]> {
  return (await Promise.all([list("Users"), list("Groups"), list("ServicePrincipals")])).flat();
}

export function useTeam() {
  return useQuery({ queryKey: ["team"], queryFn: getTeam });
}

export function labelOf(team: Principal[] | undefined, name: string): string {
  return team?.find((each) => each.name === name)?.label ?? name;
}

/** The ids of a principal and of every group that holds it, at any depth. */
export function identitiesOf(team: Principal[], id: string): Set<string> {
  const found = new Set([id, EVERYONE]);
  for (const held of found) for (const group of team) if (group.members.includes(held)) found.add(group.id);
  return found;
}

export function createPrincipal(kind: Kind, name: string, isAdmin: boolean): Promise<unknown> {
  return post(`${SCIM}/${kind}`, {
    [kind === "Users" ? "userName" : "displayName"]: name,
    groups: isAdmin ? [{ value: ADMINS }] : undefined,
  });
}

export function deletePrincipal({ kind, id }: Principal): Promise<unknown> {
  return send("DELETE", `${SCIM}/${kind}/${id}`);
}

function patch(kind: Kind, id: string, operation: Schemas["PrincipalPatch"]["Operations"][number]): Promise<unknown> {
  return send("PATCH", `${SCIM}/${kind}/${id}`, {
    schemas: ["urn:ietf:params:scim:api:messages:2.0:PatchOp"],
    Operations: [operation],
  });
}

export function setActive({ kind, id }: Principal, value: boolean): Promise<unknown> {
  return patch(kind, id, { op: "replace", path: "active", value });
}

export function addMember(groupId: string, id: string): Promise<unknown> {
  return patch("Groups", groupId, { op: "add", path: "members", value: [{ value: id }] });
}

export function removeMember(groupId: string, id: string): Promise<unknown> {
  return patch("Groups", groupId, { op: "remove", path: `members[value eq "${id}"]` });
}
