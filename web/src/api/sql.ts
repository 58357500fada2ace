import { useQuery } from "@tanstack/react-query";
import { get, getAll, OWN, send } from "./client";
import type { Answer, Schemas } from "./schema";

export const QUERIES = "/api/2.0/sql/queries";

export const EMBEDDED = "default";

export type Row = Schemas["Row"];
export type Column = Schemas["Column"];

/** Rows for a grid, wherever they come from. */
export interface Result {
  columns: Column[];
  rows: Row[];
  truncated: boolean;
}

export type SavedQuery = Schemas["SavedQuery"];
export type Table = Schemas["Table"];
export type Catalog = Answer<"/catalog">["catalogs"][number];

export function isNumeric(column: Column): boolean {
  return /^(tinyint|smallint|int|bigint|float|double|decimal)\b/i.test(column.type);
}

export function useWarehouses() {
  return useQuery({
    queryKey: ["warehouses"],
    queryFn: async () => (await get<Answer<"/2.0/sql/warehouses">>("/api/2.0/sql/warehouses")).warehouses,
  });
}

/** A cluster's tables come without their columns. */
export function useCatalogs(warehouse_id = EMBEDDED) {
  return useQuery({
    queryKey: ["catalog", warehouse_id],
    queryFn: async () => (await get<Answer<"/catalog">>(`${OWN}/catalog`, { warehouse_id })).catalogs,
  });
}

export function getTable(table: string, warehouse_id: string): Promise<Table> {
  return get(`${OWN}/tables/${encodeURIComponent(table)}`, { warehouse_id });
}

export function useSavedQueries() {
  return useQuery({ queryKey: ["queries"], queryFn: () => getAll<SavedQuery>(QUERIES, "results") });
}

export function getQuery(id: string): Promise<SavedQuery> {
  return get(`${QUERIES}/${id}`);
}

export function updateQuery(id: string, query: Partial<SavedQuery>): Promise<SavedQuery> {
  const update_mask = Object.keys(query).join(",");
  return send("PATCH", `${QUERIES}/${id}`, { query, update_mask, auto_resolve_display_name: false });
}

export function rowsRoute(table: string): string {
  return `${OWN}/tables/${encodeURIComponent(table)}/rows`;
}

export function getRows(table: string, limit: number, search = "", warehouse_id = EMBEDDED) {
  return get<Answer<"/tables/{name}/rows">>(rowsRoute(table), { limit, search, warehouse_id });
}
