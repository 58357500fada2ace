import { type Column, isNumeric, type Result } from "../api/sql";

/** A row in a chart. It is drawn from doubles, but labelled with the exact texts. */
export interface Point {
  label: string | null;
  text: string | null;
  x: number;
  /** NULL, NaN and the infinities have none. */
  y?: number;
}

function placeOnScale(column: Column | undefined, text: string | null): number {
  if (!column || text === null) return NaN;
  if (isNumeric(column)) return Number(text);
  return /^(date|timestamp)/i.test(column.type) ? Date.parse(text.replace(" ", "T")) : NaN;
}

/** Numbers and times lie at their own distances. Other labels are evenly spaced, in the rows' order. */
export function pointsOf({ columns, rows }: Result, labelAt: number, valueAt: number): Point[] {
  const points = rows.map((row) => {
    const [label = null, text = null] = [row[labelAt], row[valueAt]];
    const y = Number(text ?? NaN);
    return { label, text, x: placeOnScale(columns[labelAt], label), y: Number.isFinite(y) ? y : undefined };
  });
  return points.every(({ x }) => Number.isFinite(x)) ? points : points.map((point, x) => ({ ...point, x }));
}
