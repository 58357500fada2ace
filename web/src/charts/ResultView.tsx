import type { ReactNode } from "react";
import type { Result } from "../api/sql";
import { Segments } from "../ui/controls";
import { ResultGrid } from "../ui/ResultGrid";
import { Chart } from "./Chart";
import { t } from "./words";

interface Props {
  result: Result;
  name?: string;
  /** "chart", or anything else for the table. */
  view: string;
  onChange: (view: string) => void;
  /** Shown beside the switch. */
  children?: ReactNode;
}

export function ResultView({ result, name, view, onChange, children }: Props) {
  const views = Object.entries({ "": t.table, chart: t.chart });
  return (
    <>
      <div className="toolbar">
        <Segments options={views} value={view} onChange={onChange} />
        {children}
      </div>
      {view === "chart" ? <Chart result={result} /> : <ResultGrid result={result} name={name} />}
    </>
  );
}
