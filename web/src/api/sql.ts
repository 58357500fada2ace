import { useQuery } from "@tanstack/react-query";
import { get, getAll, OWN } from "./client";

export const QUERIES = "/api/2.0/sql/queries";

export type Row = (string | null)[];

export interface Column {
  name: string;
  type: string;
}

export interface Result {
  columns: Column[];
  rows: Row[];
  truncated: boolean;
}

export interface SavedQuery {
  id: string;
  display_name: string;
  query_text: string;
  catalog?: string;
  schema?: string;
}

export interface Table {
  name: string;
  read_only: boolean;
  columns: (Column & { nullable: boolean; editable: boolean })[];
}

export interface Catalog {
  name: string;
  schemas: { name: string; tables: Table[] }[];
}

export function isNumeric(column: Column): boolean {
  return /^(tinyint|smallint|int|bigint|float|double|decimal)\b/i.test(column.type);
}

export function useCatalogs() {
  return useQuery({
    queryKey: ["catalog"],
    queryFn: async () => (await get<{ catalogs: Catalog[] }>(`${OWN}/catalog`)).catalogs,
  });
}

export function useSavedQueries() {
  return useQuery({ queryKey: ["queries"], queryFn: () => getAll<SavedQuery>(QUERIES, "results") });
}

export function rowsRoute(table: string): string {
  return `${OWN}/tables/${encodeURIComponent(table)}/rows`;
}

export function getRows(table: string, limit: number, search = ""): Promise<Table & Result> {
  return get(rowsRoute(table), { limit, search });
}
