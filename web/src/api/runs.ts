import { JOBS, OWN, post } from "./client";
import type { Parameters, Task } from "./jobs";
import type { Result } from "./sql";

interface Timed {
  state: { life_cycle_state: string; result_state?: string; state_message: string };
  start_time: number;
  end_time: number;
}

export interface RunSummary extends Timed {
  run_id: number;
  job_id: number;
  run_name: string;
  run_type: string;
  trigger: string;
  trigger_info?: { run_id?: number };
  interrupted: boolean;
  overtaken_by?: number;
}

export interface LoopStats {
  total_iterations: number;
  active_iterations: number;
  succeeded_iterations: number;
  failed_iterations: number;
}

export interface TaskRun extends Task, Timed {
  for_each_task?: Task["for_each_task"] & { stats: { task_run_stats: LoopStats } };
}

export interface Run extends RunSummary {
  tasks: TaskRun[]; // One for each attempt.
  warnings: string[];
  parent_to_repair?: number;
  job_parameters: { name: string; default?: string; value?: string }[];
}

export interface Iteration {
  index: number;
  input: unknown;
  state: string;
  attempts: number;
  start_time: number | null;
  end_time: number | null;
  error: string | null;
}

export interface CellOutput {
  language: string;
  title: string;
  source: string;
  outputs: (
    | { type: "stdout" | "stderr" | "value" | "heading"; text: string }
    | { type: "html" | "image"; content: string }
    | ({ type: "table" } & Result)
  )[];
  error: string | null;
}

/** A cluster counts neither. */
export interface Written {
  target: string;
  writes: number | null;
  rows: number | null;
}

export interface Attempt {
  attempt_number: number;
  state: string;
  start_time: number;
  end_time: number | null;
  parameters: Record<string, string>;
  arguments: string[];
  error: string | null;
  output: { result: string | null; truncated: boolean };
  written: Written[];
  cells: CellOutput[];
  child_run_id?: number;
}

export interface Attempts {
  iteration: Iteration | null;
  attempts: { attempt_number: number; state: string; repair: number }[];
  attempt: Attempt | null;
}

export function stateOf(run: Timed & { interrupted?: boolean }): string {
  return run.interrupted ? "INTERRUPTED" : (run.state.result_state ?? run.state.life_cycle_state);
}

export function hasEnded(run: Timed): boolean {
  return run.state.result_state !== undefined;
}

/** Gives the run's id. */
export async function runNow(job_id: number, job_parameters?: Parameters): Promise<number> {
  return (await post<{ run_id: number }>(`${JOBS}/run-now`, { job_id, job_parameters })).run_id;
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
