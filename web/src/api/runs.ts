import { JOBS, OWN, post } from "./client";
import type { Parameters } from "./jobs";
import type { Answer, Schemas } from "./schema";

type Timed = Schemas["Timed"];
export type RunSummary = Schemas["RunSummary"];
export type LoopStats = Schemas["LoopStats"];
export type TaskRun = Schemas["TaskRun"];
export type Run = Schemas["Run"];
export type Iteration = Schemas["Iteration"];
export type CellOutput = Schemas["CellOutput"];
export type Written = Schemas["Written"];
export type Attempt = Schemas["Attempt"];
export type TaskPreview = Schemas["TaskPreview"];
export type Attempts = Answer<"/runs/{run_id}/tasks/{task_key}/attempts">;

/** How a row of a loop differs once its inputs are read again. */
export type RowChange = Schemas["RowChange"];

export function stateOf(run: Timed & { interrupted?: boolean }): string {
  return run.interrupted ? "INTERRUPTED" : (run.state.result_state ?? run.state.life_cycle_state);
}

export function hasEnded(run: Timed): boolean {
  return run.state.result_state !== undefined;
}

/** Gives the run's id. */
export async function runNow(job_id: number, job_parameters?: Parameters): Promise<number> {
  return (await post<Answer<"/2.2/jobs/run-now", "post">>(`${JOBS}/run-now`, { job_id, job_parameters })).run_id;
}

export function cancelRun(run_id: number): Promise<unknown> {
  return post(`${JOBS}/runs/cancel`, { run_id });
}

export function resumeRun(runId: number): Promise<unknown> {
  return post(`${OWN}/runs/${runId}/resume`, {});
}

export function taskRoute(runId: number, taskKey: string, rest: string): string {
  return `${OWN}/runs/${runId}/tasks/${encodeURIComponent(taskKey)}/${rest}`;
}

export function runPage(runId: number, ...parts: (string | number)[]): string {
  return ["/runs", runId, ...parts.map(encodeURIComponent)].join("/");
}
