import { OWN } from "../api/client";
import { textOf } from "../api/json";
import { hasEnded, type LoopStats, type Run, type TaskRun } from "../api/runs";
import type { Answer } from "../api/schema";
import { formatDuration, formatNumber } from "../ui/format";
import { useAddress } from "../ui/hooks";
import { StateIcon, stateName, toneOf } from "../ui/State";
import { useRunPart } from "./useRun";
import { t } from "./words";

type Progress = Answer<"/runs/{run_id}/progress">;

/** Pressing a count narrows the table to its rows. */
export function LoopProgress({ run, task, stats }: { run: Run; task: TaskRun; stats: LoopStats }) {
  const [given, change] = useAddress();
  const progress = useRunPart<Progress>(run, `${OWN}/runs/${run.run_id}/progress`).data;
  const pace = progress?.tasks.find((each) => each.task_key === task.task_key)?.loop;
  const rate = Number(textOf(pace?.per_second));
  const total = stats.total_iterations;
  const ended = stats.succeeded_iterations + stats.failed_iterations;
  const unfinished = total - ended - stats.active_iterations;
  // The two answers are of different moments.
  const retrying = hasEnded(task) ? 0 : Math.min(pace?.waiting_to_retry ?? 0, unfinished);
  const parts = Object.entries({
    SUCCESS: stats.succeeded_iterations,
    FAILED: stats.failed_iterations,
    RUNNING: stats.active_iterations,
    WAITING_FOR_RETRY: retrying,
    [hasEnded(task) ? "CANCELED" : "PENDING"]: unfinished - retrying,
  }).filter(([, count]) => count > 0);
  const notes = [
    t.atATime(task.for_each_task?.concurrency ?? 1),
    rate > 0 && (rate < 1 ? t.slowRate(formatNumber(rate * 60, 1)) : t.rate(formatNumber(rate, rate < 100 ? 1 : 0))),
    pace?.remaining_ms && t.left(formatDuration(pace.remaining_ms)),
  ];
  return (
    <div className="progress">
      <div className="tally" role="progressbar" aria-label={t.progress} aria-valuemax={total} aria-valuenow={ended}>
        {parts.map(([state, count]) => (
          <span key={state} className={toneOf(state)} style={{ flexGrow: count }} />
        ))}
      </div>
      <div className="row counts">
        {parts.map(([state, count]) => (
          <button
            key={state}
            type="button"
            className={`state ${toneOf(state)}`}
            aria-pressed={given("state") === state}
            onClick={() => change({ state: given("state") === state ? "" : state, error: "", view: "", page: "" })}
          >
            <StateIcon state={state} />
            {stateName(state)} <strong>{formatNumber(count)}</strong>
          </button>
        ))}
        <p className="muted push">{notes.filter(Boolean).join(" · ")}</p>
      </div>
    </div>
  );
}
