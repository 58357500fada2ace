import type { CellOutput } from "../api/runs";
import { ResultGrid } from "./ResultGrid";

/** What one cell printed, displayed and raised, in order. */
export function Outputs({ cell }: { cell: CellOutput }) {
  if (cell.outputs.length === 0 && cell.error === null) return null;
  return (
    <div className="outputs">
      {cell.outputs.map((output, at) =>
        output.type === "table" ? (
          <ResultGrid key={at} result={output} />
        ) : (
          <pre key={at} className={output.type}>
            {output.type === "stderr" && <small>stderr</small>}
            {output.text}
          </pre>
        ),
      )}
      {cell.error !== null && <pre className="raised">{cell.error}</pre>}
    </div>
  );
}
