import { address } from "../api/client";
import { common } from "../ui/words";

/** The names of a catalog, a schema and a table, as far as they are chosen. */
export type Place = string[];

export function pageOf([catalog, schema, table]: Place, tab?: string): string {
  return address("/catalog", { catalog, schema, table, tab });
}

export function trailTo(place: Place): [label: string, href: string][] {
  return place.map((_, at) => [place[at - 1] ?? common.catalog, pageOf(place.slice(0, at))]);
}
