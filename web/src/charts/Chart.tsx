import { ChartBar } from "lucide-react";
import { useState } from "react";
import { isNumeric, type Result } from "../api/sql";
import { Segments } from "../ui/controls";
import { Empty } from "../ui/feedback";
import { Bars } from "./Bars";
import "./charts.css";
import { Line } from "./Line";
import { pointsOf } from "./points";
import { t } from "./words";

const BARS_MAX = 100;
const POINTS_MAX = 1000;

/** One column of numbers against another column. */
export function Chart({ result }: { result: Result }) {
  const { columns, rows } = result;
  const numeric = columns.flatMap((column, at) => (isNumeric(column) ? [at] : []));
  const [shape, setShape] = useState("bars");
  const [chosenLabel, setLabelAt] = useState<number>();
  const [chosenValue, setValueAt] = useState<number>();
  // The next result may lack a column that was chosen in this one.
  const valueAt = numeric.find((at) => at === chosenValue) ?? numeric.at(-1);
  if (valueAt === undefined) return <Empty icon={ChartBar} title={t.noNumbers} />;
  const firstOther = valueAt === 0 && columns.length > 1 ? 1 : 0;
  const labelAt = chosenLabel !== undefined && chosenLabel < columns.length ? chosenLabel : firstOther;
  const limit = shape === "bars" ? BARS_MAX : POINTS_MAX;
  const points = pointsOf({ ...result, rows: rows.slice(0, limit) }, labelAt, valueAt);
  const picker = (label: string, choices: number[], value: number, choose: (at: number) => void) => (
    <label className="row">
      <span className="muted">{label}</span>
      <select aria-label={label} value={value} onChange={(event) => choose(Number(event.target.value))}>
        {choices.map((at) => (
          <option key={at} value={at}>
            {columns[at]?.name}
          </option>
        ))}
      </select>
    </label>
  );
  const shapes = Object.entries({ bars: t.bars, line: t.line });
  return (
    <div className="stack chart">
      <div className="row">
        <Segments options={shapes} value={shape} onChange={setShape} />
        {picker(t.labels, [...columns.keys()], labelAt, setLabelAt)}
        {picker(t.values, numeric, valueAt, setValueAt)}
      </div>
      {shape === "bars" ? (
        <Bars points={points} />
      ) : (
        <Line points={points} name={t.lineOf(columns[valueAt]?.name ?? "", columns[labelAt]?.name ?? "")} />
      )}
      {rows.length > limit && <p className="muted">{t.cut(limit)}</p>}
    </div>
  );
}
