import type { Written } from "../api/runs";
import { t } from "./words";

export function amountOf({ writes, rows }: Written): string {
  if (writes === null) return t.outcomeUnknown;
  return rows === null ? t.changeCount(writes) : t.rowCount(rows);
}

export function listWritten(written: Written[]): string {
  return t.hadWritten(written.map((each) => `${each.target} (${amountOf(each)})`).join(", "));
}
