import { address } from "../api/client";

/** The folders above a path, from the top. */
export function trailTo(path: string): [label: string, href: string][] {
  const names = path.split("/").slice(1, -1);
  return names.map((name, at) => [name, address("/workspace", { path: `/${names.slice(0, at + 1).join("/")}` })]);
}
