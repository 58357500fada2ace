import { useState } from "react";
import type { CellOutput } from "../api/runs";
import { isNumeric, type Result } from "../api/sql";
import { ResultView } from "../charts/ResultView";
import { HtmlFrame } from "./HtmlFrame";
import { ResultGrid } from "./ResultGrid";
import { common } from "./words";

function Rows({ result }: { result: Result }) {
  const [view, setView] = useState("");
  if (!result.columns.some(isNumeric) || result.rows.length === 0) return <ResultGrid result={result} />;
  return <ResultView result={result} view={view} onChange={setView} />;
}

function Output({ output }: { output: CellOutput["outputs"][number] }) {
  switch (output.type) {
    case "table": // The pages ask for rows as arrays.
      return <Rows result={{ ...output, rows: output.rows.filter((row) => Array.isArray(row)) }} />;
    case "html":
      return <HtmlFrame key={output.content} html={output.content} />;
    case "image":
      return (
        <figure>
          <img src={`data:image/png;base64,${output.content}`} alt={common.figure} />
        </figure>
      );
    default:
      return (
        <pre className={output.type}>
          {output.type === "stderr" && <small>stderr</small>}
          {output.text}
        </pre>
      );
  }
}

/** What one cell printed, displayed and raised, in order. */
export function Outputs({ cell }: { cell: CellOutput }) {
  if (cell.outputs.length === 0 && cell.error === null) return null;
  return (
    <div className="outputs">
      {cell.outputs.map((output, at) => (
        <Output key={at} output={output} />
      ))}
      {cell.error !== null && <pre className="raised">{cell.error}</pre>}
    </div>
  );
}
