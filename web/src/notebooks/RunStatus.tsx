import { Link } from "wouter";
import { runPage } from "../api/runs";
import { ErrorText } from "../ui/ErrorText";
import { Failure, Notice } from "../ui/feedback";
import { formatSpan } from "../ui/format";
import { State } from "../ui/State";
import { common } from "../ui/words";
import type { useNotebookRun } from "./useNotebookRun";
import { t } from "./words";

/** How the run of the whole notebook stands. */
export function RunStatus({ runId, attempt, isRunning, error }: { runId: number } & ReturnType<typeof useNotebookRun>) {
  return (
    <>
      <div className="row" role="status">
        {!error && <State pill state={isRunning ? "RUNNING" : (attempt?.state ?? "CANCELED")} />}
        <Link href={runPage(runId)}>{common.runNumber(runId)}</Link>
        {attempt && <span className="muted">{formatSpan(attempt)}</span>}
        {attempt?.output.result && (
          <span>
            {t.exitValue}: <code>{attempt.output.result}</code>
          </span>
        )}
      </div>
      <Failure error={error} />
      {attempt?.error && (
        <Notice tone="bad">
          <ErrorText error={attempt.error} />
        </Notice>
      )}
    </>
  );
}
