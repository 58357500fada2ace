// What to show under each cell, from a run of the whole notebook and from cells that ran alone.
import type { Attempt, CellOutput } from "../api/runs";
import type { Fault } from "../code/CodeEditor";
import type { CellRun } from "./CellSession";
import { codeOf, leadingBlankLines } from "./cellText";
import type { KeyedCell } from "./useCells";

export interface Outcome {
  output?: CellOutput;
  fault?: Fault;
  /** If it ran alone. */
  run?: CellRun;
}

function faultAt(line: number, error: string): Fault {
  return { line, message: error.trim().split("\n").at(-1) ?? "" };
}

// Output goes under the cell that has the code which gave it, so an edited cell shows none.
function fromAttempt(cells: KeyedCell[], attempt?: Attempt): Outcome[] {
  const unclaimed = Map.groupBy(attempt?.cells ?? [], ({ source }) => codeOf(source));
  const outputs = cells.map(({ text }) => unclaimed.get(codeOf(text))?.shift());
  const outcomes: Outcome[] = outputs.map((output) => ({ output }));
  const failedAt = outputs.findIndex((output) => output?.error);
  const place = attempt?.error_place;
  if (!place || failedAt < 0) return outcomes;
  // The place is in the cell that failed or in a function of an earlier one, and cells may have moved since.
  // Its number is too high if the file has empty cells, which an attempt leaves out.
  const named = attempt.cells[Math.min(place.cell, attempt.cells.length) - 1];
  const at = named ? outputs.indexOf(named) : -1;
  const cell = cells[at];
  if (!cell) return outcomes;
  return outcomes.with(at, {
    output: named,
    fault: faultAt(place.line + leadingBlankLines(cell.text), outputs[failedAt]?.error ?? ""),
  });
}

function fromSession(cell: KeyedCell, run: CellRun): Outcome {
  const { order, progress } = run;
  const place = progress?.error_place;
  const isPlaced = place?.cell === order.number && cell.text.trimEnd() === order.cellText.trimEnd();
  const fault = isPlaced ? faultAt(place.line + order.lineOffset, progress?.cell.error ?? "") : undefined;
  return { run, output: progress?.cell, fault };
}

export function outcomesOf(cells: KeyedCell[], runs: Map<number, CellRun>, attempt?: Attempt): Outcome[] {
  const whole = fromAttempt(cells, attempt);
  return cells.map((cell, at) => {
    const run = runs.get(cell.key);
    return run ? fromSession(cell, run) : (whole[at] ?? {});
  });
}
