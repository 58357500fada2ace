import type { Attempt, CellOutput } from "../api/runs";
import { Notice } from "../ui/feedback";
import { Outputs } from "../ui/Outputs";
import { t } from "./words";

// A cell's error is its last part, however long its output is.
function showEnd(marker: HTMLElement | null) {
  marker?.scrollIntoView({ block: "nearest" });
}

function Cell({ cell, number, hasFailed }: { cell: CellOutput; number?: number; hasFailed: boolean }) {
  const heading = [number && t.cell(number), cell.title || cell.language].filter(Boolean).join(" · ");
  return (
    <div className={hasFailed ? "card failed" : "card"}>
      {cell.source && (
        <details className="cell-source" open={hasFailed || cell.source.split("\n").length < 8}>
          <summary className="clip">{heading}</summary>
          <pre>{cell.source}</pre>
        </details>
      )}
      <Outputs cell={cell} />
      {hasFailed && <div ref={showEnd} className="cell-end" />}
    </div>
  );
}

/** What an attempt has printed so far. The cell that failed comes into view. */
export function AttemptCells({ attempt }: { attempt: Attempt }) {
  const cells = attempt.cells.filter((cell) => cell.source || cell.error || cell.outputs.length > 0);
  const failed = cells.findLast((cell) => cell.error !== null);
  const isGoing = !attempt.end_time;
  return (
    <section className="stack cells" aria-label={t.output}>
      <h3>{t.output}</h3>
      {cells.map((cell, at) => (
        <Cell
          key={`${attempt.attempt_number}.${at}`}
          cell={cell}
          number={cell === failed && attempt.error_place ? attempt.cells.indexOf(cell) + 1 : undefined}
          hasFailed={cell === failed}
        />
      ))}
      {(isGoing || cells.length === 0) && <p className="muted">{isGoing ? t.outputFollows : t.noOutput}</p>}
      {attempt.output.truncated && <Notice tone="idle">{t.outputCut}</Notice>}
    </section>
  );
}
