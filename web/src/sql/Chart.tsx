import { ChartBar } from "lucide-react";
import { useState } from "react";
import { isNumeric, type Result } from "../api/sql";
import { Empty } from "../ui/feedback";
import { Value } from "../ui/Value";
import { t } from "./words";

const BARS_MAX = 100;

/** A bar for each row, from zero. Bars are drawn from doubles, but labelled with the exact value. */
export function Chart({ result: { columns, rows } }: { result: Result }) {
  const numeric = columns.flatMap((column, at) => (isNumeric(column) ? [at] : []));
  const [labelAt, setLabelAt] = useState(0);
  const [valueAt, setValueAt] = useState(numeric.at(-1));
  if (valueAt === undefined) return <Empty icon={ChartBar} title={t.noNumbers} />;
  const bars = rows.slice(0, BARS_MAX).map((row) => {
    const size = Number(row[valueAt]);
    return { label: row[labelAt], text: row[valueAt], size: Number.isFinite(size) ? size : 0 };
  });
  const low = Math.min(0, ...bars.map((bar) => bar.size));
  const range = Math.max(0, ...bars.map((bar) => bar.size)) - low || 1;
  const picker = (label: string, choices: number[], value: number, choose: (at: number) => void) => (
    <label className="row">
      <span className="muted">{label}</span>
      <select value={value} onChange={(event) => choose(Number(event.target.value))}>
        {choices.map((at) => (
          <option key={at} value={at}>
            {columns[at]?.name}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <div className="stack padded">
      <div className="row">
        {picker(t.labels, [...columns.keys()], labelAt, setLabelAt)}
        {picker(t.values, numeric, valueAt, setValueAt)}
      </div>
      <ul className="bars" aria-label={t.chart}>
        {bars.map(({ label, text, size }, at) => (
          <li key={at}>
            <span className="clip">
              <Value text={label} />
            </span>
            <span className="track">
              <span
                style={{
                  left: `${(100 * (Math.min(size, 0) - low)) / range}%`,
                  width: `${(100 * Math.abs(size)) / range}%`,
                }}
              />
            </span>
            <span className="number mono">
              <Value text={text} />
            </span>
          </li>
        ))}
      </ul>
      {rows.length > BARS_MAX && <p className="muted">{t.chartCut(BARS_MAX)}</p>}
    </div>
  );
}
